package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/recheck/recheck/internal/receipt/signers"
	"github.com/recheck/recheck/internal/text/document"
)

// Key signs receipts, with a private key or through an SSH agent.
type Key struct {
	// public may be a certificate.
	public ssh.PublicKey
	// private is nil if the agent holds it.
	private ssh.Signer
}

// LoadKey reads a private key, or a public key or certificate whose private half is in
// the agent or beside it. It fails now, not after a long run, if the key cannot be used.
func LoadKey(path string) (*Key, error) {
	key, err := readKey(path)
	if err != nil {
		return nil, err
	}
	if plainKey(key.public).Type() == "ssh-dss" {
		return nil, fmt.Errorf("%s is a DSA key, which signs with SHA-1; use an Ed25519, ECDSA or RSA key", path)
	}
	return key, nil
}

func readKey(path string) (*Key, error) {
	saved, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if public, _, _, _, err := ssh.ParseAuthorizedKey(saved); err == nil {
		return keyByPublicHalf(path, public)
	}
	private, err := ssh.ParsePrivateKey(saved)
	if err == nil {
		return &Key{public: private.PublicKey(), private: private}, nil
	}
	if !bytes.Contains(saved, []byte("PRIVATE KEY-----")) {
		return nil, fmt.Errorf("%s is not an SSH key; 'ssh-keygen -t ed25519' makes one", path)
	}
	return keyInAgent(path, err)
}

func keyByPublicHalf(path string, public ssh.PublicKey) (*Key, error) {
	key := &Key{public: public}
	err := key.checkAgent()
	if err == nil {
		return key, nil
	}
	// As for ssh-keygen, NAME.pub and NAME-cert.pub may stand for NAME. If that is unreadable, it is no key.
	saved, _ := document.ReadFile(strings.TrimSuffix(strings.TrimSuffix(path, ".pub"), "-cert"))
	if private, parseErr := ssh.ParsePrivateKey(saved); parseErr == nil && sameKey(private.PublicKey(), public) {
		key.private = private
		return key, nil
	}
	return nil, fmt.Errorf("%s is a public key, and %w; load its private half with ssh-add", path, err)
}

// keyInAgent serves for a private key that is encrypted, or lives on a hardware token.
func keyInAgent(path string, whyUnusable error) (*Key, error) {
	key, problem := &Key{}, fmt.Sprintf("cannot be used directly (%v)", whyUnusable)
	if encrypted, ok := errors.AsType[*ssh.PassphraseMissingError](whyUnusable); ok {
		key.public, problem = encrypted.PublicKey, "is encrypted with a passphrase"
	}
	if key.public == nil {
		saved, _ := document.ReadFile(path + ".pub") // if unreadable, it is no key
		var err error
		key.public, _, _, _, err = ssh.ParseAuthorizedKey(saved)
		if err != nil {
			return nil, fmt.Errorf("%s %s; load it into an agent with ssh-add, and name its public half", path, problem)
		}
	}
	if err := key.checkAgent(); err != nil {
		return nil, fmt.Errorf("%s %s, and %w; load it with ssh-add", path, problem, err)
	}
	return key, nil
}

func sameKey(a, b ssh.PublicKey) bool { return signers.Fingerprint(a) == signers.Fingerprint(b) }

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

func (k *Key) checkAgent() error { return k.use(func(ssh.Signer) error { return nil }) }

// use lends the private half. The agent is reached anew each time, since a run may take hours.
func (k *Key) use(sign func(ssh.Signer) error) error {
	if k.private != nil {
		return sign(k.private)
	}
	connection, err := dialAgent()
	if err != nil {
		return err
	}
	defer connection.Close()
	held, err := agent.NewClient(connection).Signers()
	if err != nil {
		return fmt.Errorf("the SSH agent does not list its keys: %w", err)
	}
	for _, signer := range held {
		if public, err := ssh.ParsePublicKey(signer.PublicKey().Marshal()); err == nil && sameKey(public, k.public) {
			return sign(signer)
		}
	}
	return errors.New("the SSH agent does not hold it")
}

func dialAgent() (connection io.ReadWriteCloser, err error) {
	const pipes = `\\.\pipe\`
	address := os.Getenv("SSH_AUTH_SOCK")
	if address == "" && runtime.GOOS == "windows" {
		address = pipes + "openssh-ssh-agent"
	}
	switch {
	case address == "":
		return nil, errors.New("there is no SSH agent (SSH_AUTH_SOCK is not set)")
	case strings.HasPrefix(address, pipes):
		connection, err = os.OpenFile(address, os.O_RDWR, 0)
	default:
		connection, err = net.Dial("unix", address)
	}
	if err != nil {
		return nil, fmt.Errorf("the SSH agent cannot be reached: %w", err)
	}
	return connection, nil
}
