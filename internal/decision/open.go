package decision

import "container/heap"

// openSet holds the decisions that time will still change, earliest due first. Most are settled within moments,
// and never reach a checkpoint. One that does is kept from then on as its row, which is smaller.
type openSet struct {
	byNumber map[int64]*openEntry
	queue    dueQueue
	// live are the entries that a checkpoint must write, and closed the numbers whose rows it must delete.
	live   []*openEntry
	closed []int64
	// bytes is their memory, and awaited counts those that hold money or lack a report.
	bytes, awaited int
}

type openEntry struct {
	number, due int64
	// It has either a decision or, if that has not changed since a checkpoint wrote it, a row.
	decision         *Decision
	row              []byte
	inQueue, inLive  int32
	bytes            int32
	awaited, inStore bool
}

// entryOverhead is the memory of an open decision beside its content.
const entryOverhead = 128

// put adds or updates an open decision.
func (o *openSet) put(d *Decision, due int64) *openEntry {
	entry := o.byNumber[d.Number]
	if entry == nil {
		if o.byNumber == nil {
			o.byNumber = map[int64]*openEntry{}
		}
		entry = &openEntry{number: d.Number, due: due}
		o.byNumber[d.Number] = entry
		heap.Push(&o.queue, entry)
	} else if entry.due != due {
		entry.due, o.queue[entry.inQueue].due = due, due
		heap.Fix(&o.queue, int(entry.inQueue))
	}
	if entry.decision == nil {
		entry.inLive = int32(len(o.live))
		o.live = append(o.live, entry)
	}
	entry.decision, entry.row = d, nil
	o.account(entry, entryOverhead+d.size(), d.awaited())
	return entry
}

func (o *openSet) account(entry *openEntry, bytes int, awaited bool) {
	o.bytes += bytes - int(entry.bytes)
	switch {
	case awaited && !entry.awaited:
		o.awaited++
	case entry.awaited && !awaited:
		o.awaited--
	}
	entry.bytes, entry.awaited = int32(bytes), awaited
}

func (o *openSet) remove(entry *openEntry) {
	o.account(entry, 0, false)
	o.retire(entry)
	heap.Remove(&o.queue, int(entry.inQueue))
	delete(o.byNumber, entry.number)
	if entry.inStore {
		o.closed = append(o.closed, entry.number)
	}
	if len(o.queue) == 0 && cap(o.queue) > 1024 {
		*o = openSet{closed: o.closed} // Maps and slices never shrink by themselves.
	}
}

// retire takes an entry off the live ones.
func (o *openSet) retire(entry *openEntry) {
	if entry.decision == nil {
		return
	}
	last := len(o.live) - 1
	o.live[last].inLive = entry.inLive
	o.live[entry.inLive], o.live[last] = o.live[last], nil
	o.live, entry.decision = o.live[:last], nil
}

// stored keeps an entry as its row from now on.
func (o *openSet) stored(entry *openEntry, row []byte) {
	spare.Put(entry.decision)
	o.retire(entry)
	entry.row, entry.inStore = row, true
	o.account(entry, entryOverhead+len(row), entry.awaited)
}

// takeChanges gives write the row of each decision that has changed since it last ran, or nil if it has closed.
func (o *openSet) takeChanges(encode func(*Decision) []byte, write func(number int64, row []byte)) {
	for _, number := range o.closed {
		if o.byNumber[number] == nil {
			write(number, nil)
		}
	}
	o.closed = nil
	for len(o.live) > 0 {
		entry := o.live[len(o.live)-1]
		o.stored(entry, encode(entry.decision))
		write(entry.number, entry.row)
	}
}

// dueQueue implements heap.Interface. It has the entries' times and numbers itself, so that to compare two reads
// neither entry.
type dueQueue []queued

type queued struct {
	due, number int64
	entry       *openEntry
}

func (q dueQueue) Len() int { return len(q) }

func (q dueQueue) Less(i, j int) bool {
	a, b := &q[i], &q[j]
	return a.due < b.due || a.due == b.due && a.number < b.number
}

func (q dueQueue) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].entry.inQueue, q[j].entry.inQueue = int32(i), int32(j)
}

func (q *dueQueue) Push(x any) {
	entry := x.(*openEntry)
	entry.inQueue = int32(len(*q))
	*q = append(*q, queued{entry.due, entry.number, entry})
}

func (q *dueQueue) Pop() any {
	last := len(*q) - 1
	entry := (*q)[last].entry
	(*q)[last].entry = nil
	*q = (*q)[:last]
	return entry
}
