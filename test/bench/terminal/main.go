// Command terminal runs a command on a terminal of 120 by 40, and discards what it shows.
//
//	terminal [-until TEXT] COMMAND...
//
// With -until it ends the command as soon as that text is shown, and fails if the text never is.
package main

import (
	"bytes"
	"flag"
	"log"
	"os"
	"os/exec"

	"github.com/creack/pty"
)

func main() {
	until := flag.String("until", "", "end the command when it shows this `text`")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: terminal [-until TEXT] COMMAND...")
	}
	command := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	command.Env = append(os.Environ(), "TERM=xterm-256color")
	screen, err := pty.StartWithSize(command, &pty.Winsize{Cols: 120, Rows: 40})
	if err != nil {
		log.Fatal(err)
	}
	var shown []byte
	for buffer := make([]byte, 64<<10); err == nil; {
		var size int
		size, err = screen.Read(buffer)
		shown = append(shown, buffer[:size]...)
		if *until != "" && bytes.Contains(shown, []byte(*until)) {
			_ = command.Process.Kill()
			_ = command.Wait()
			return
		}
	}
	// Exit status 2 is an answer too.
	if err := command.Wait(); *until != "" || err != nil && command.ProcessState.ExitCode() != 2 {
		log.Fatalf("the command ended with %v, and showed:\n%s", err, shown)
	}
}
