package schedule

// queue is a heap of the steps that are ready, with the most urgent on top.
type queue struct {
	steps     []step
	positions []int
}

func (q *queue) Less(i, j int) bool {
	a, b := &q.steps[q.positions[i]], &q.steps[q.positions[j]]
	switch {
	case a.resumed != b.resumed:
		return a.resumed
	case a.rank != b.rank:
		return a.rank > b.rank
	default:
		return q.positions[i] < q.positions[j]
	}
}

func (q *queue) Len() int { return len(q.positions) }

func (q *queue) Swap(i, j int) { q.positions[i], q.positions[j] = q.positions[j], q.positions[i] }

func (q *queue) Push(position any) { q.positions = append(q.positions, position.(int)) }

func (q *queue) Pop() any {
	last := q.positions[len(q.positions)-1]
	q.positions = q.positions[:len(q.positions)-1]
	return last
}
