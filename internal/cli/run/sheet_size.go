package run

import (
	"cmp"
	"fmt"
	"math"
	"regexp"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/api/resource"

	"snug.dev/snug/internal/table"
)

// sizeColumn gives each item's inputSize. Its heading may end in a unit, as in "Input size (MB)".
type sizeColumn struct {
	// index is negative if the sheet has no such column.
	index    int
	unit     string
	notation *table.Notation
}

var (
	sizeHeading = regexp.MustCompile(`^input(?:size|bytes|sizebytes|size([kmgt]i?b?))$`)
	sizeCell    = regexp.MustCompile(`(?i)^(.*?)\s*([kmgtp]i?b?|b)?$`)
)

func findSizeColumn(reader *table.Reader) sizeColumn {
	for i, heading := range reader.Header {
		match := sizeHeading.FindStringSubmatch(table.Key(heading))
		if match == nil {
			continue
		}
		reader.Survey(table.Conventions{Numbers: []int{i}})
		return sizeColumn{i, match[1], reader.Notation(i)}
	}
	return sizeColumn{index: -1}
}

func cutUnit(text string) (number, unit string) {
	if match := sizeCell.FindStringSubmatch(text); match != nil {
		return match[1], match[2]
	}
	return text, ""
}

// read returns nil for a row that gives no size. As in Kubernetes, a prefix is decimal unless it has an i.
func (c sizeColumn) read(row table.Row) (*resource.Quantity, error) {
	text := cell(row.Cells, c.index)
	if table.Missing(text) {
		return nil, nil
	}
	number, unit := cutUnit(text)
	value, err := c.notation.Number(number)
	if err != nil {
		return nil, fmt.Errorf("%w: write a size such as 1500000, 1.5G or 200Mi", err)
	}
	factor, err := humanize.ParseBytes("1" + cmp.Or(unit, c.unit))
	size := math.Round(value * float64(factor))
	if err != nil || size < 0 || size > humanize.EiByte {
		return nil, fmt.Errorf("%q is not a size from 0 to 1Ei", text)
	}
	return resource.NewQuantity(int64(size), resource.BinarySI), nil
}
