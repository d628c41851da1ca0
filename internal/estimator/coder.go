package estimator

import (
	"encoding/binary"
	"errors"
	"math"
)

var errDamagedProfile = errors.New("the stored profile is damaged")

// coder writes or reads a stream of values. One walk over a Profile serves both
// ways, so that they cannot drift apart. After an error it reads only zeros.
type coder struct {
	data    []byte
	reading bool
	err     error
	// texts numbers the strings in order of first use.
	texts   []string
	numbers map[string]uint64
}

func (c *coder) require(ok bool) {
	if !ok {
		c.err, c.data = errDamagedProfile, nil
	}
}

// count codes a whole number of at most limit.
func (c *coder) count(v, limit uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, v)
		return v
	}
	v, n := binary.Uvarint(c.data)
	if n <= 0 || v > limit {
		c.require(false)
		return 0
	}
	c.data = c.data[n:]
	return v
}

func (c *coder) take(n uint64) []byte {
	if uint64(len(c.data)) < n {
		c.require(false)
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// amounts codes numbers from 0 to limit: a whole one as twice itself, and any other as 1 and its bits.
func (c *coder) amounts(limit float64, values ...*float64) {
	for _, v := range values {
		tag := uint64(1)
		if *v < 1<<53 && *v == math.Trunc(*v) {
			tag = 2 * uint64(*v)
		}
		tag = c.count(tag, 1<<54)
		switch {
		case !c.reading && tag == 1:
			c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*v))
		case c.reading:
			*v = float64(tag / 2)
			if tag == 1 {
				*v = math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
			}
			c.require(*v >= 0 && *v <= limit)
		}
	}
}

func (c *coder) list(limit float64, values []float64) {
	for i := range values {
		c.amounts(limit, &values[i])
	}
}

// text codes each string as its number, followed on first use by its length and bytes.
func (c *coder) text(values ...*string) {
	for _, v := range values {
		fresh := uint64(len(c.texts))
		number, known := c.numbers[*v]
		if !known {
			number = fresh
		}
		if number = c.count(number, fresh); number == fresh {
			length := c.count(uint64(len(*v)), maxLabelBytes)
			if c.reading {
				c.texts = append(c.texts, string(c.take(length)))
			} else {
				c.data, c.texts, c.numbers[*v] = append(c.data, *v...), append(c.texts, *v), number
			}
		}
		if c.reading {
			*v = c.texts[number]
		}
	}
}
