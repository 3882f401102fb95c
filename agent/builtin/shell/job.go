package shell

import (
	"fmt"
	"os"
)

// A Job is a command that runs beside the shell.
type Job struct {
	PID      int    // also the number of its process group
	Log      string // its output, then its exit code
	Detached bool
}

// String tells the model how to read, check and stop the job.
func (j Job) String() string {
	life := "It ends with this session."
	if j.Detached {
		life = "It outlives this session."
	}
	return fmt.Sprintf("Started job %[1]d. %[3]s\nread its output:  tail -n 50 %[2]s\ncheck that it runs:  kill -0 %[1]d\nstop it:  kill -- -%[1]d",
		j.PID, quote(j.Log), life)
}

// Start starts a job with the shell's folder, variables and functions. The job
// ends with Close, or with this process, unless it is detached.
func (s *Shell) Start(command string, detach bool) (Job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admit(command); err != nil {
		return Job{}, err
	}
	output, path, err := s.jobOutput(detach)
	if err != nil {
		return Job{}, fmt.Errorf("make the job's log: %w", err)
	}
	defer func() { _ = output.Close() }()
	job, err := startSession(launch{script: jobScript, dir: s.Dir(), env: s.environ(), output: output, detach: detach})
	if err != nil {
		_ = os.Remove(path)
		return Job{}, fmt.Errorf("start bash: %w", err)
	}
	job.send(s.state.script(), s.Dir(), command)
	_ = job.input.Close()
	if !detach {
		s.track(job)
	}
	return Job{PID: job.pid, Log: path, Detached: detach}, nil
}

// jobOutput returns the file for a job to write to, and its log. Nothing is left to
// clean a detached job's output, so that is kept apart from the session.
func (s *Shell) jobOutput(detach bool) (*os.File, string, error) {
	if detach {
		log, err := createLog("", "rein-job")
		if err != nil {
			return nil, "", err
		}
		return log, log.Name(), nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, "", err
	}
	return w, s.logRest(&output{reader: r}, "job"), nil
}
