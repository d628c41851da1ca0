package logs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"snug.dev/snug/internal/cli/cmdutil"
)

// maxLineBytes is where a line is broken in two, unless the log is passed on as it is.
const maxLineBytes = 64 << 10

// printer writes whole lines from any number of logs at once.
type printer struct {
	sync.Mutex
	out io.Writer
	// labelled has each line begin with its item.
	json, terminal, labelled bool
}

// record is one line of -o json.
type record struct {
	Task    string `json:"task"`
	Item    string `json:"item,omitempty"`
	Index   int    `json:"index"`
	Attempt int    `json:"attempt"`
	Pod     string `json:"pod"`
	Line    string `json:"line"`
}

func (p *printer) print(a attempt, log io.Reader) error {
	if !p.json && !p.terminal && !p.labelled {
		_, err := io.Copy(p, log)
		return err
	}
	return eachLine(log, func(line string) error {
		if p.json {
			return cmdutil.WriteJSONLine(p, record{a.Task, a.item, a.Index, a.Number, a.pod.Name, line})
		}
		if p.terminal {
			line = forTerminal(line)
		}
		if p.labelled {
			line = "[" + cmdutil.Printable(a.label()) + "] " + line
		}
		_, err := fmt.Fprintln(p, line)
		return err
	})
}

func (p *printer) Write(data []byte) (int, error) {
	p.Lock()
	defer p.Unlock()
	return p.out.Write(data)
}

func eachLine(log io.Reader, use func(string) error) error {
	lines := bufio.NewReaderSize(log, maxLineBytes)
	for {
		line, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := use(string(line)); err != nil {
			return err
		}
	}
}

var controlSequence = regexp.MustCompile("\x1b\\[[0-?]*[ -/]*[@-~]")

// forTerminal keeps a line's tabs, and drops its colours and whatever else could steer a terminal.
func forTerminal(line string) string {
	columns := strings.Split(controlSequence.ReplaceAllString(line, ""), "\t")
	for i, column := range columns {
		columns[i] = cmdutil.Printable(column)
	}
	return strings.Join(columns, "\t")
}
