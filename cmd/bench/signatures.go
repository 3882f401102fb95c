package main

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"rein/notes"
)

// recordSize is about that of an approval of one file, in bytes.
const recordSize = 400

// timeSignatures has the library check a signature that many times, on all cores. None of rein's code takes part.
func timeSignatures(count int) (cost, error) {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		return cost{}, err
	}
	message := make([]byte, recordSize)
	signature, err := sshsig.Sign(bytes.NewReader(message), key, sshsig.HashSHA512, string(notes.Hand))
	if err != nil {
		return cost{}, err
	}
	cores := runtime.GOMAXPROCS(0)
	faults := make([]error, cores)
	var workers sync.WaitGroup
	start, cpuBefore := time.Now(), ownCPU()
	for core := range cores {
		workers.Go(func() {
			for i := core; i < count && faults[core] == nil; i += cores {
				faults[core] = sshsig.Verify(bytes.NewReader(message), signature, key.PublicKey(), sshsig.HashSHA512, string(notes.Hand))
			}
		})
	}
	workers.Wait()
	return cost{time.Since(start), ownCPU() - cpuBefore}, errors.Join(faults...)
}

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
