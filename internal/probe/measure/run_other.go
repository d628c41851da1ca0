//go:build !linux

package measure

import "errors"

// Run fails, since measuring needs Linux's /proc.
func Run(Command) (Usage, error) {
	return Usage{ExitCode: ExitCannotRun}, errors.New("commands can be measured only on Linux")
}
