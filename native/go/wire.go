package main

import (
	"bufio"
	"fmt"
	"os"
	"sync/atomic"
	"unsafe"
)

const version = 1

const (
	ping = iota + 1
	arm
	tick
	end
)

type (
	message      struct{ kind, a, b int64 }
	spec         struct{ scriptStart, scriptLength, intents int64 }
	step         struct{ arg, rounds, move int64 }
	sample       struct{ outcome, begin, complete int64 }
	closedSample struct{ locus, number, ready, begin, complete int64 }
	intent       struct {
		locus, holder, generation int64
		step
	}
	counts struct {
		admitted, notPossessed, staleGeneration, moves            int64
		unserved, largestGap, lastProgress                        int64
		inflight, inflightEntity, inflightBegin, inflightComplete int64
	}
)

type run struct {
	t0, deadline, sampleEvery int64
	specs                     []spec
	tickEnds, received        []int64
	intents                   []intent
	steps                     []step
	samples                   []sample
	closedSamples             []closedSample
	closedCount               atomic.Int64
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// bytesOf views a table as its bytes. Every table is made of little-endian 64-bit words.
func bytesOf[T any](table []T) []byte {
	if len(table) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), len(table)*int(unsafe.Sizeof(table[0])))
}

// touched allocates a table and faults its pages in, so that the window does not pay for that.
func touched[T any](rows int64) []T {
	table := make([]T, rows)
	for bytes, i := bytesOf(table), 0; i < len(bytes); i += 4096 {
		bytes[i] = 0
	}
	return table
}

func take[T any](data *[]byte, rows int64) []T {
	if rows == 0 {
		return nil
	}
	table := unsafe.Slice((*T)(unsafe.Pointer(&(*data)[0])), rows)
	*data = (*data)[len(bytesOf(table)):]
	return table
}

func load() *run {
	data, err := os.ReadFile(os.Getenv("FCB_SCHEDULE"))
	check(err)
	header := take[int64](&data, 8)
	if header[1] != version {
		check(fmt.Errorf("the schedule has version %d, not %d", header[1], version))
	}
	return &run{
		sampleEvery:   header[6],
		specs:         take[spec](&data, header[2]),
		tickEnds:      take[int64](&data, header[3]),
		intents:       take[intent](&data, header[4]),
		steps:         take[step](&data, header[5]),
		received:      touched[int64](header[3]),
		samples:       touched[sample](header[4]),
		closedSamples: make([]closedSample, header[7]),
	}
}

func (r *run) keep(s closedSample) {
	if slot := r.closedCount.Add(1) - 1; slot < int64(len(r.closedSamples)) {
		r.closedSamples[slot] = s
	}
}

func (r *run) writeResult(loci []*locus) {
	file, err := os.Create(os.Getenv("FCB_RESULT"))
	check(err)
	kept, produced := r.closedSamples, r.closedCount.Load()
	if produced < int64(len(kept)) {
		kept = kept[:produced]
	}
	// A bufio.Writer keeps its first error for Flush to report.
	out := bufio.NewWriter(file)
	out.WriteString("FCBRESLT")
	out.Write(bytesOf([]int64{version, int64(len(loci)), int64(len(kept)), produced - int64(len(kept))}))
	for _, l := range loci {
		s := l.state
		for _, word := range append([]uint32{s.generation, s.residency, s.transition, s.digest}, s.words[:]...) {
			out.Write(bytesOf([]int64{int64(word)}))
		}
		out.Write(bytesOf([]counts{l.counts}))
	}
	out.Write(bytesOf(r.received))
	out.Write(bytesOf(r.samples))
	out.Write(bytesOf(kept))
	check(out.Flush())
	check(file.Close())
}
