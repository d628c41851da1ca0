package cmdutil

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Format is the value of --output.
type Format string

// The formats that every command with results offers.
const (
	Table Format = "table"
	JSON  Format = "json"
)

// AddFormatFlag adds -o, which accepts table, json and any extra formats.
func AddFormatFlag(cmd *cobra.Command, format *Format, extra ...Format) {
	*format = Table
	flag := &formatFlag{format, []string{string(Table), string(JSON)}}
	for _, name := range extra {
		flag.choices = append(flag.choices, string(name))
	}
	cmd.Flags().VarP(flag, "output", "o", "output format: "+strings.Join(flag.choices, ", "))
	// Registration fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(flag.choices, cobra.ShellCompDirectiveNoFileComp))
}

type formatFlag struct {
	format  *Format
	choices []string
}

func (f *formatFlag) String() string { return string(*f.format) }

func (f *formatFlag) Type() string { return "format" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return fmt.Errorf("choose one of %s", strings.Join(f.choices, ", "))
	}
	*f.format = Format(name)
	return nil
}

// WriteJSON prints a result as indented JSON.
func WriteJSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
