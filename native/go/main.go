// One goroutine per Locus, fed through a channel. The main goroutine is the ingress.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
)

// input is standard input, read through the netpoller or with a blocking system call.
func input() io.Reader {
	netpoll := flag.Bool("netpoll", false, "wait for ticks in the netpoller")
	flag.Parse()
	check(syscall.SetNonblock(0, *netpoll))
	return bufio.NewReader(os.NewFile(0, "ticks"))
}

func main() {
	r := load()
	loci := make([]*locus, len(r.specs))
	inboxes := make([]chan int32, len(r.specs))
	var started, stopped sync.WaitGroup
	started.Add(len(loci))
	stopped.Add(len(loci))
	for id, s := range r.specs {
		loci[id] = newLocus(int64(id), r.steps[s.scriptStart:][:s.scriptLength])
		// Room for all that the schedule will send, so the ingress never waits.
		inboxes[id] = make(chan int32, s.intents)
		go func(l *locus, inbox <-chan int32) {
			defer stopped.Done()
			started.Done()
			for number := range inbox {
				if len(l.script) > 0 {
					l.cycle(r)
				} else {
					l.serve(r, number)
				}
			}
		}(loci[id], inboxes[id])
	}
	started.Wait()
	in := input()
	fmt.Println("READY", version)

	next := int64(0)
	for buffer := make([]message, 1); ; {
		if _, err := io.ReadFull(in, bytesOf(buffer)); err != nil {
			return
		}
		switch m := buffer[0]; m.kind {
		case ping:
			fmt.Println("CLOCK", now())
		case arm:
			r.t0, r.deadline = m.a, m.b
		case tick:
			r.received[m.a] = now()
			for ; next < r.tickEnds[m.a]; next++ {
				inboxes[r.intents[next].locus] <- int32(next)
			}
		case end:
			for _, inbox := range inboxes {
				close(inbox)
			}
			stopped.Wait()
			r.writeResult(loci)
			fmt.Println("DONE")
		}
	}
}
