package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/recheck/recheck/internal/receipt/signers"
)

const (
	// Namespace keeps a receipt's signature from being taken for any other kind.
	Namespace = "recheck"
	// SignatureSuffix is added to a receipt's name for its signature's.
	SignatureSuffix = ".sig"
)

// Sign returns the armoured signature of a receipt's bytes.
func (k *Key) Sign(text []byte) (armoured []byte, err error) {
	err = k.use(func(signer ssh.Signer) error {
		if rsa, ok := signer.(ssh.AlgorithmSigner); ok && plainKey(k.public).Type() == ssh.KeyAlgoRSA {
			signer = sha512Signer{rsa}
		}
		signature, err := sshsig.Sign(bytes.NewReader(text), signer, sshsig.HashSHA512, Namespace)
		if err != nil {
			return err
		}
		signature.PublicKey = k.public
		armoured = sshsig.Armor(signature)
		return nil
	})
	return armoured, err
}

// sha512Signer keeps an agent's RSA certificate from signing with its default, SHA-1.
type sha512Signer struct{ ssh.AlgorithmSigner }

func (s sha512Signer) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return s.SignWithAlgorithm(rand, data, ssh.KeyAlgoRSASHA512)
}

func parseSignature(armoured []byte) (*sshsig.Signature, error) {
	if bytes.Count(armoured, []byte("-----BEGIN ")) > 1 {
		return nil, errors.New("its .sig file holds several signatures; give each its own copy of the receipt")
	}
	signature, err := sshsig.Unarmor(armoured)
	switch {
	case err != nil:
		return nil, fmt.Errorf("its .sig file is not an SSH signature: %w", err)
	case signature.Namespace != Namespace:
		return nil, fmt.Errorf("it was signed in the namespace %q, not %q", signature.Namespace, Namespace)
	case signers.UsesSHA1(signature.Signature):
		return nil, errors.New("it was signed with SHA-1")
	}
	return signature, nil
}

// signedText returns the bytes that were signed: text, or else text with other line endings.
// It returns nil if the signature is for neither.
func signedText(signature *sshsig.Signature, text []byte) []byte {
	for _, candidate := range lineEndVariants(text) {
		if sshsig.Verify(bytes.NewReader(candidate), signature, signature.PublicKey, signature.HashAlgorithm, Namespace) == nil {
			return candidate
		}
	}
	return nil
}

// lineEndVariants returns text as it is, with LF line endings, and with CRLF.
func lineEndVariants(text []byte) [][]byte {
	lf := bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	return [][]byte{text, lf, bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))}
}
