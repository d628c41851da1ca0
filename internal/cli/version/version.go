// Package version is the command that says which snug this is.
package version

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"snug.dev/snug/internal/cli/cmdutil"
	"snug.dev/snug/internal/version"
)

type build struct {
	Version   string `json:"version"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

// NewCommand returns "snug version".
func NewCommand(streams cmdutil.Streams) *cobra.Command {
	var format cmdutil.Format
	cmd := &cobra.Command{
		Use:               "version",
		Short:             "Print this program's version",
		Example:           "  snug version -o json",
		Args:              cmdutil.Args(cobra.NoArgs),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			b := build{version.Version, runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if format == cmdutil.JSON {
				return cmdutil.WriteJSON(streams.Out, b)
			}
			_, err := fmt.Fprintf(streams.Out, "snug %s (%s, %s)\n", b.Version, b.GoVersion, b.Platform)
			return err
		},
	}
	cmdutil.AddFormatFlag(cmd, &format)
	return cmd
}
