package main

// Outcomes. The positive ones are the protocol's.
const (
	late            = -2
	inflight        = -1
	admitted        = 1
	notPossessed    = 2
	staleGeneration = 3
)

type state struct {
	generation, residency, transition, digest uint32
	words                                     [8]uint32
}

type locus struct {
	state  state
	counts counts
	id     int64
	script []step
}

func mix(x uint32) uint32 {
	x ^= x >> 16
	x *= 0x045D9F3B
	return x ^ x>>16
}

func work(w uint32, rounds int64) uint32 {
	for ; rounds > 0; rounds-- {
		w = mix(w + 0x9E3779B9)
	}
	return w
}

func newLocus(id int64, script []step) *locus {
	l := &locus{id: id, script: script}
	for j := range l.state.words {
		l.state.words[j] = mix(uint32(8*id) + uint32(j) + 1)
	}
	return l
}

func (s *state) apply(in *intent) int64 {
	if in.holder != int64(s.residency) {
		return notPossessed
	}
	if in.generation != int64(s.generation) {
		return staleGeneration
	}
	words := s.words
	slot := s.transition % 8
	words[slot] += work(uint32(in.arg), in.rounds) ^ s.transition
	s.digest += mix(words[slot] + s.generation)
	s.transition++
	if in.move != 0 {
		s.generation++
		s.residency = (s.residency + 1) % 4
	}
	s.words = words
	return admitted
}

// attempt is the boundary law. The clock never goes back, so an entity that has met the deadline
// finds every later intent late.
func (l *locus) attempt(r *run, in *intent) sample {
	begin := now()
	if begin > r.deadline {
		return sample{outcome: late}
	}
	before := l.state
	outcome := l.state.apply(in)
	complete := now()
	c := &l.counts
	switch {
	case complete > r.deadline:
		l.state = before
		c.inflight++
		c.inflightEntity, c.inflightBegin, c.inflightComplete = l.id, begin, complete
		outcome = inflight
	case outcome == admitted:
		c.admitted++
		c.moves += in.move
	case outcome == notPossessed:
		c.notPossessed++
	default:
		c.staleGeneration++
	}
	return sample{outcome, begin, complete}
}

// serve resolves one open-loop intent.
func (l *locus) serve(r *run, number int32) {
	if s := l.attempt(r, &r.intents[number]); s.outcome == late {
		l.counts.unserved++
	} else if s.outcome != inflight {
		r.samples[number] = s
	}
}

// cycle runs a closed loop until the deadline stops it. Go preempts, so it never offers to yield.
func (l *locus) cycle(r *run) {
	c := &l.counts
	for position, untilSample := 0, int64(0); ; untilSample-- {
		own := intent{l.id, int64(l.state.residency), int64(l.state.generation), l.script[position]}
		s := l.attempt(r, &own)
		if s.outcome != admitted {
			return
		}
		ready := c.lastProgress
		if ready != 0 && s.complete-ready > c.largestGap {
			c.largestGap = s.complete - ready
		}
		c.lastProgress = s.complete
		if untilSample == 0 {
			untilSample = r.sampleEvery
			r.keep(closedSample{l.id, c.admitted - 1, ready, s.begin, s.complete})
		}
		if position++; position == len(l.script) {
			position = 0
		}
	}
}
