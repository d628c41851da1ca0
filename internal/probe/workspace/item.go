package workspace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"snug.dev/snug/internal/probe/protocol"
)

const maxNameBytes = 255

// Item is the item that an attempt works on.
type Item struct {
	Name, Across string
	// Bytes is the size of the entry that the item stands for, and nil if it is not an entry.
	Bytes *int64
}

// LookUpItem returns the order's item, or nil for a task that is not fanned out.
func (l Layout) LookUpItem(order protocol.Order) (*Item, error) {
	if order.Item == nil {
		return nil, nil // Having no item is normal.
	}
	item := &Item{Name: order.Item.Name, Across: order.Item.Across}
	if producer := order.Item.EntryOf; producer != nil {
		err := withRoot(l.Claim, func(claim *os.Root) error {
			e, err := readEntry(claim, path.Join(producer.Dir(order.RunDir), entriesName), order.Item.Entry)
			item.Name, item.Bytes = e.name, &e.size
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("looking up entry %d in the output of task %q: %w", order.Item.Entry, producer.Task, err)
		}
	}
	return item, item.validate()
}

func (i Item) validate() error {
	if i.Across != "" {
		return errors.Join(checkName(i.Name), checkName(i.Across))
	}
	return checkName(i.Name)
}

func checkName(name string) error {
	if name == "" || name == "." || name == ".." || len(name) > maxNameBytes || strings.ContainsAny(name, "/\x00") {
		return fmt.Errorf("%.80q cannot name a folder: use 1 to %d bytes with no slash, and not one or two dots alone", name, maxNameBytes)
	}
	return nil
}

// record leaves the item's name in an attempt's folder, for the pods that link to its output.
func (i *Item) record(root *os.Root, attemptDir string) error {
	if i == nil {
		return nil
	}
	return replaceFile(root, path.Join(attemptDir, itemName), []byte(i.Name+"\x00"+i.Across))
}

func readItem(root *os.Root, attemptDir string) (Item, error) {
	content, err := readSmall(root, path.Join(attemptDir, itemName))
	if err != nil {
		return Item{}, err
	}
	var item Item
	item.Name, item.Across, _ = strings.Cut(content, "\x00")
	return item, item.validate()
}

// entry is one top-level file or folder of an output.
type entry struct {
	name string
	size int64
}

// An entry list is a listHeader, a listRecord for each entry, and then the names, so that
// each pod of a fan-out reads only its own entry. Numbers are big-endian.
type (
	listHeader struct {
		Format [12]byte
		Count  uint32
	}
	listRecord struct {
		Size                   int64
		NameOffset, NameLength uint32
	}
)

const listRowBytes = 16

var listFormat = [12]byte([]byte("snug-list/1\n"))

func encodeEntries(entries []entry) []byte {
	// Appending numbers of fixed size cannot fail.
	list, _ := binary.Append(nil, binary.BigEndian, listHeader{listFormat, uint32(len(entries))})
	offset := listRowBytes * (1 + len(entries))
	for _, e := range entries {
		list, _ = binary.Append(list, binary.BigEndian, listRecord{e.size, uint32(offset), uint32(len(e.name))})
		offset += len(e.name)
	}
	for _, e := range entries {
		list = append(list, e.name...)
	}
	return list
}

func readEntry(root *os.Root, name string, position int) (entry, error) {
	f, err := openRegular(root, name)
	if err != nil {
		return entry{}, err
	}
	e, err := decodeEntry(f, position)
	return e, errors.Join(err, f.Close())
}

func decodeEntry(list io.ReaderAt, position int) (entry, error) {
	row := func(n int) io.Reader { return io.NewSectionReader(list, int64(n)*listRowBytes, listRowBytes) }
	var header listHeader
	if binary.Read(row(0), binary.BigEndian, &header) != nil || !bytes.Equal(header.Format[:], listFormat[:]) {
		return entry{}, errors.New("the list of entries is in an unknown format")
	}
	if position < 0 || position >= int(header.Count) {
		return entry{}, fmt.Errorf("the list has only %d entries", header.Count)
	}
	damaged := errors.New("the list of entries is damaged")
	var record listRecord
	if binary.Read(row(1+position), binary.BigEndian, &record) != nil ||
		record.NameLength > maxNameBytes || record.Size < 0 || record.Size > protocol.MaxBytes {
		return entry{}, damaged
	}
	name := make([]byte, record.NameLength)
	if n, _ := list.ReadAt(name, int64(record.NameOffset)); n < len(name) {
		return entry{}, damaged
	}
	return entry{string(name), record.Size}, nil
}
