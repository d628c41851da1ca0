// Package packed stores one small number for each index of a fan-out in few bytes.
package packed

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"sync"
)

// maxDecodedBytes is far above what the largest fan-out needs.
const maxDecodedBytes = 8 << 20

// Table maps an index to a number. An index that is absent holds zero.
type Table map[int]int64

// A flate.Writer takes a megabyte to set up.
var writers = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only on an unknown level
	return w
}}

// Encode returns nil if every number is zero. Otherwise it deflates a pair of
// varints for each other number: its distance from the previous index, and itself.
func (t Table) Encode() []byte {
	var plain []byte
	previous := 0
	for _, index := range slices.Sorted(maps.Keys(t)) {
		if t[index] != 0 {
			plain = binary.AppendVarint(plain, int64(index-previous))
			plain = binary.AppendVarint(plain, t[index])
			previous = index
		}
	}
	if plain == nil {
		return nil
	}
	var out bytes.Buffer
	w := writers.Get().(*flate.Writer)
	defer writers.Put(w)
	w.Reset(&out)
	// Writes to a bytes.Buffer cannot fail.
	_, _ = w.Write(plain)
	_ = w.Close()
	return out.Bytes()
}

// Decode undoes Encode.
func Decode(data []byte) (Table, error) {
	table := Table{}
	if len(data) == 0 {
		return table, nil
	}
	plain, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), maxDecodedBytes+1))
	if err != nil {
		return nil, fmt.Errorf("inflating a packed table: %w", err)
	}
	if len(plain) > maxDecodedBytes {
		return nil, fmt.Errorf("a packed table is larger than %d bytes", maxDecodedBytes)
	}
	index := 0
	for r := bytes.NewReader(plain); r.Len() > 0; {
		gap, gapErr := binary.ReadVarint(r)
		value, valueErr := binary.ReadVarint(r)
		if gapErr != nil || valueErr != nil || gap < 0 || gap > int64(math.MaxInt-index) {
			return nil, errors.New("a packed table is damaged")
		}
		index += int(gap)
		table[index] = value
	}
	return table, nil
}
