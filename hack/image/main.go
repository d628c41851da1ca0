// Command image builds and pushes container images without a container engine.
// hack/image.sh, hack/deploy.sh and hack/dist.sh drive it.
package main

import (
	"errors"
	"fmt"
	"os"
)

const usage = `usage:
  image snug NAME ARCHIVE DIR               snug's image, as "docker save" would write it
  image programs NAME ARCHIVE [PROGRAM...]  the same for busybox and some of this host's programs
  image pause NAME ARCHIVE                  the same for the image that holds a pod's namespaces
  image release NAME ARCHIVE DIR...         snug's image for several architectures, as an OCI archive
  image push NAME DIR...                    push that image, and print its name with its digest

DIR holds snug and snug-probe for Linux, and is named after their architecture`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errors.New(usage)
	}
	switch command, name := args[0], args[1]; {
	case command == "snug" && len(args) == 4:
		return save(name, args[2], snugContents(args[3]))
	case command == "programs":
		found, err := programContents(args[3:])
		if err != nil {
			return err
		}
		return save(name, args[2], found)
	case command == "pause" && len(args) == 3:
		found, err := programContents(nil)
		if err != nil {
			return err
		}
		found.config.Cmd = []string{"sleep", "inf"}
		return save(name, args[2], found)
	case command == "release" && len(args) > 3:
		return release(name, args[2], args[3:])
	case command == "push":
		pushed, err := push(name, args[2:])
		if err == nil {
			fmt.Println(pushed)
		}
		return err
	}
	return errors.New(usage)
}
