package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"snug.dev/snug/internal/table"
)

// Limits on a JSON document, which is read whole.
const (
	maxDocumentBytes = 512 << 20
	// maxObjects counts arrays too. A WfFormat task takes about ten.
	maxObjects = 5_000_000
	maxNesting = 64
)

// scalar is a JSON number or string, as text. It is empty for null or an absent key.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(s))
	}
	if string(data) != "null" {
		*s = scalar(data)
	}
	return nil
}

// decodeJSON places a fault at its line, counting from firstLine.
func decodeJSON[T any](data []byte, firstLine int, into *T) error {
	at := func(offset int64) int {
		return firstLine + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
	}
	if offset, err := checkShape(data); err != nil {
		return &table.Error{Line: at(offset), Err: err}
	}
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// Only a Decoder tells a cut document from a wrong one.
		if errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{}), io.ErrUnexpectedEOF) {
			return table.Errorf(at(syntax.Offset), "%w: the JSON does not end", errCut)
		}
		return table.Errorf(at(syntax.Offset), "not valid JSON: %w", err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return table.Errorf(at(wrong.Offset), "%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return err
}

// checkShape finds where a document passes a limit, before decoding spends memory on it.
func checkShape(data []byte) (offset int64, err error) {
	depth, objects, inString := 0, 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return int64(i), fmt.Errorf("nested %w of %d levels", errLimit, maxNesting)
			}
			if objects++; objects > maxObjects {
				return int64(i), fmt.Errorf("%w of %d JSON objects and arrays", errLimit, maxObjects)
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return 0, nil
}

// jsonLines finds lines in a document after decoding has forgotten them.
type jsonLines struct {
	data         []byte
	offset, line int
	lost         bool
}

// next returns the line of the next object that has this value under this key.
// Objects must be asked for in order, so that all searches together are one pass.
func (j *jsonLines) next(key, value string) int {
	quotedKey, quotedValue := []byte(strconv.Quote(key)), []byte(strconv.Quote(value))
	for from := j.offset; !j.lost; {
		i := bytes.Index(j.data[from:], quotedKey)
		if j.lost = i < 0; j.lost {
			break
		}
		from += i + len(quotedKey)
		if bytes.HasPrefix(bytes.TrimLeft(j.data[from:], ": \t\r\n"), quotedValue) {
			j.line += bytes.Count(j.data[j.offset:from], []byte("\n"))
			j.offset = from
			break
		}
	}
	return j.line + 1
}

// linesUnder starts a search at the first use of a key.
func linesUnder(data []byte, key string) *jsonLines {
	offset := max(0, bytes.Index(data, fmt.Appendf(nil, "%q", key)))
	return &jsonLines{data: data, offset: offset, line: bytes.Count(data[:offset], []byte("\n"))}
}
