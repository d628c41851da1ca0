package record

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"snug.dev/snug/internal/trace"
)

// appendRecords holds a lock on the file, for the sake of other commands that record in it.
// With no records, it checks the file and gives a new one its header.
func appendRecords(name string, records ...trace.Record) error {
	f, err := os.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("opening the trace: %w", err)
	}
	if err = lock(f); err == nil {
		err = appendWhole(f, records)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return fmt.Errorf("adding to %s: %w", name, err)
	}
	return nil
}

// appendWhole leaves no part of a row behind on a full disk.
func appendWhole(f *os.File, records []trace.Record) error {
	before, err := f.Stat()
	if err != nil {
		return err
	}
	if !before.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	if err := trace.AppendCSV(f, records...); err != nil {
		return errors.Join(err, f.Truncate(before.Size()))
	}
	return nil
}

// lock waits for the file to be free. Closing the file lets go of it.
func lock(f *os.File) error {
	for {
		if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
