package trace

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"snug.dev/snug/internal/table"
)

// taskKey names a record within its trace.
type taskKey struct{ application, run, id string }

func (r *Record) key(id string) taskKey { return taskKey{r.Application, r.Run, id} }

// link makes ids unique within each run and checks the graph of parents.
func (b *builder) link() error {
	hasParents := false
	for i := range b.Records {
		hasParents = hasParents || len(b.Records[i].Parents) > 0
	}
	if !hasParents && idsDiffer(b.Records) {
		return nil
	}
	index, renamed := indexIDs(b.Records)
	if renamed > 0 {
		b.warnf("repeated ids were given a suffix such as #2: %d in all", renamed)
	}
	b.dropAbsentParents(index)
	return b.checkAcyclic(index)
}

// idsDiffer proves that ids are unique, in a tenth of the memory that an index takes.
func idsDiffer(records []Record) bool {
	hashes := make([]uint64, len(records))
	for i := range records {
		hashes[i] = maphash.Comparable(identitySeed, records[i].key(records[i].ID))
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) == len(records)
}

// indexIDs gives each repeat of an id a suffix, and finds records by their keys.
func indexIDs(records []Record) (index map[taskKey]int32, renamed int) {
	index = make(map[taskKey]int32, len(records))
	repeats := map[taskKey]int{}
	for i := range records {
		r := &records[i]
		first := r.key(r.ID)
		for _, taken := index[first]; taken; _, taken = index[r.key(r.ID)] {
			repeats[first]++
			r.ID = first.id + "#" + strconv.Itoa(repeats[first]+1)
		}
		if r.ID != first.id {
			renamed++
		}
		index[r.key(r.ID)] = int32(i)
	}
	return index, renamed
}

func (b *builder) dropAbsentParents(index map[taskKey]int32) {
	warned := false
	for i := range b.Records {
		r := &b.Records[i]
		r.Parents = slices.DeleteFunc(r.Parents, func(parent string) bool {
			_, present := index[r.key(parent)]
			if !present && !warned {
				b.warnf("line %d: parent %.80q is not in the run; such parents are ignored", b.origins[i].line, parent)
				warned = true
			}
			return !present
		})
		if len(r.Parents) == 0 {
			r.Parents = nil
		}
	}
}

// visit is a task on the path of a depth-first search, and how many of its parents are done.
type visit struct{ record, parents int32 }

// checkAcyclic searches with a stack of its own, since a chain can be as long as the trace.
func (b *builder) checkAcyclic(index map[taskKey]int32) error {
	const onPath, cleared = 1, 2
	state := make([]uint8, len(b.Records))
	var path []visit
	for root := range b.Records {
		if state[root] != cleared {
			path, state[root] = append(path, visit{record: int32(root)}), onPath
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			r := &b.Records[top.record]
			if int(top.parents) == len(r.Parents) {
				path, state[top.record] = path[:len(path)-1], cleared
				continue
			}
			parent := index[r.key(r.Parents[top.parents])]
			top.parents++
			if state[parent] == onPath {
				return b.cycleError(path[slices.IndexFunc(path, func(v visit) bool { return v.record == parent }):])
			}
			if state[parent] != cleared {
				path, state[parent] = append(path, visit{record: parent}), onPath
			}
		}
	}
	return nil
}

func (b *builder) cycleError(cycle []visit) error {
	const shown = 6
	var ids []string
	for _, v := range cycle[:min(len(cycle), shown)] {
		ids = append(ids, strconv.Quote(b.Records[v.record].ID))
	}
	if len(cycle) > shown {
		ids = append(ids, strconv.Itoa(len(cycle)-shown)+" more")
	}
	return table.Errorf(int(b.origins[cycle[0].record].line), "the tasks form a cycle: %s waits for %s",
		strings.Join(ids, " waits for "), ids[0])
}
