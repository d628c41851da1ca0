// Package logs stores a container's output and plays it back for `kubectl logs`.
package logs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// Each stored line starts with the time at which it began, always at this length.
const stampLayout = "2006-01-02T15:04:05.000000000Z "

// Log is a file that one container writes while any number of readers follow it.
type Log struct {
	file    *os.File
	midLine bool

	mu     sync.Mutex
	lines  int64
	closed bool
	// changed is closed and replaced after each write.
	changed chan struct{}
}

// Options selects what Copy writes. The zero value selects everything so far.
type Options struct {
	Follow     bool
	Timestamps bool
	Since      time.Time
	TailLines  *int64
	LimitBytes *int64
}

// Create starts an empty log.
func Create(path string) (*Log, error) {
	file, err := os.Create(path)
	return &Log{file: file, changed: make(chan struct{})}, err
}

func (l *Log) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.announce()
	stamp := time.Now().UTC().Format(stampLayout)
	var stamped []byte
	for line := range bytes.Lines(text) {
		if !l.midLine {
			stamped = append(stamped, stamp...)
			l.lines++
		}
		stamped = append(stamped, line...)
		l.midLine = line[len(line)-1] != '\n'
	}
	_, err := l.file.Write(stamped)
	return len(text), err
}

// Close ends the log, which can still be read.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.announce()
	l.closed = true
	return l.file.Close()
}

func (l *Log) announce() {
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *Log) state() (lines int64, closed bool, changed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines, l.closed, l.changed
}

// Copy writes the selected lines. With Follow, it returns when the log is closed.
func (l *Log) Copy(ctx context.Context, w io.Writer, options Options) error {
	file, err := os.Open(l.file.Name())
	if err != nil {
		return err
	}
	defer file.Close()
	out := printer{w: w, Options: options}
	if lines, _, _ := l.state(); options.TailLines != nil {
		out.skip = lines - *options.TailLines
	}
	lines := bufio.NewReader(&follower{ctx: ctx, log: l, file: file, follow: options.Follow})
	for !out.full() {
		line, readErr := lines.ReadBytes('\n')
		if err := out.print(line); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return readErr
		}
	}
	return nil
}

// A follower waits at the end of a log that is still open.
type follower struct {
	ctx    context.Context
	log    *Log
	file   *os.File
	follow bool
}

func (f *follower) Read(p []byte) (int, error) {
	for {
		_, closed, changed := f.log.state()
		if n, err := f.file.Read(p); closed || !f.follow || !errors.Is(err, io.EOF) {
			return n, err
		}
		select {
		case <-changed:
		case <-f.ctx.Done():
			return 0, f.ctx.Err()
		}
	}
}

type printer struct {
	Options
	w             io.Writer
	skip, written int64
}

func (p *printer) full() bool { return p.LimitBytes != nil && p.written >= *p.LimitBytes }

func (p *printer) print(line []byte) error {
	if p.skip--; p.skip >= 0 || len(line) < len(stampLayout) {
		return nil
	}
	if at, err := time.Parse(stampLayout, string(line[:len(stampLayout)])); err != nil || at.Before(p.Since) {
		return err
	}
	if !p.Timestamps {
		line = line[len(stampLayout):]
	}
	if p.LimitBytes != nil {
		line = line[:min(int64(len(line)), *p.LimitBytes-p.written)]
	}
	n, err := p.w.Write(line)
	p.written += int64(n)
	return err
}
