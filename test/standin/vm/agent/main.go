// Command agent runs inside the guest. It serves the link to the host, loads images, and provisions volumes.
//
//	agent PORT_DEVICE API_PORT
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"os"
	"os/exec"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"snug.dev/snug/test/standin/storage"
	"snug.dev/snug/test/standin/vm"
)

func main() { log.Fatal("agent: ", run(os.Args[1:])) }

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: agent PORT_DEVICE API_PORT")
	}
	port, err := os.OpenFile(args[0], os.O_RDWR, 0)
	if err != nil {
		return err
	}
	// The kubelet finds the API server here on loopback, as on the host, and pods do at the node's address.
	api, err := net.Listen("tcp4", ":"+args[1])
	if err != nil {
		return err
	}
	go func() {
		if err := provision(); err != nil {
			log.Fatal("agent: ", err)
		}
	}()
	return vm.GuestEnd{API: api, Import: importImages}.Serve(port)
}

func provision() error {
	config, err := clientcmd.BuildConfigFromFlags("", "/etc/kubernetes/kubeconfig")
	if err != nil {
		return err
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	return storage.Provisioner{Client: client, Dir: "/var/lib/volumes"}.Start(context.Background())
}

func importImages(ctx context.Context, archive io.Reader) ([]byte, error) {
	ctr := exec.CommandContext(ctx, "ctr", "--namespace", "k8s.io", "images", "import", "-")
	ctr.Stdin = archive
	return ctr.CombinedOutput()
}
