package eval

import (
	"context"
	"errors"

	"snug.dev/snug/internal/cli/cmdutil"
)

func assignBundled(context.Context, []job) error {
	return cmdutil.UsageError(errors.New("name a trace file or a folder of them"))
}
