package indexset

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTextForm(t *testing.T) {
	set, err := Parse("0-2,3,7,9-10")
	if err != nil || set.String() != "0-3,7,9-10" || set.Len() != 7 {
		t.Errorf("got %q with %d members, %v", set, set.Len(), err)
	}
	for _, text := range []string{",", "3-1", "4,2", "1-3,3", "-1", "a", "1-", "99999999999"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// A plain map is the independent model.
func TestAgreesWithAMap(t *testing.T) {
	const size = 40
	draw := func(t *rapid.T) (Set, map[int]bool) {
		var set Set
		model := map[int]bool{}
		for _, index := range rapid.SliceOfN(rapid.IntRange(0, size-1), 0, 3*size).Draw(t, "members") {
			set.Add(index)
			model[index] = true
		}
		return set, model
	}
	rapid.Check(t, func(t *rapid.T) {
		a, inA := draw(t)
		b, inB := draw(t)
		width := rapid.IntRange(1, 4).Draw(t, "width")
		read, err := Parse(a.String())
		if err != nil || !slices.Equal(slices.Collect(read.All()), slices.Sorted(maps.Keys(inA))) {
			t.Fatalf("%q read back as %q, %v", a, read, err)
		}
		for i := range size * width {
			whole := true
			for k := range width {
				whole = whole && inA[i*width+k]
			}
			got := [4]bool{a.Minus(b).Has(i), a.Spread(width).Has(i), a.Gather(width).Has(i), a.HasAll(i*width, width)}
			if want := [4]bool{inA[i] && !inB[i], inA[i/width], whole, whole}; got != want {
				t.Fatalf("at %d of %q and %q: Minus, Spread, Gather and HasAll give %v, want %v", i, a, b, got, want)
			}
		}
	})
}
