package main

import _ "unsafe" // for go:linkname

// now is CLOCK_MONOTONIC in nanoseconds. The time package hides that clock's origin.
//
//go:linkname now runtime.nanotime
func now() int64
