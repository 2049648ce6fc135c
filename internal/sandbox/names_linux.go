package sandbox

import (
	"encoding/binary"
	"io"
	"net"
	"strings"
)

func answerDatagrams(conn *net.UDPConn) {
	query := make([]byte, 1500)
	for {
		n, client, err := conn.ReadFromUDPAddrPort(query)
		if err != nil {
			return
		}
		if answer := denyName(query[:n]); answer != nil {
			_, _ = conn.WriteToUDPAddrPort(answer, client) // The client may be gone.
		}
	}
}

func answerStream(conn net.Conn) {
	defer conn.Close()
	for {
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(conn, query); err != nil {
			return
		}
		answer := denyName(query)
		if _, err := conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...)); err != nil {
			return
		}
	}
}

// denyName reports the host that a DNS query asks for, and answers that there is none. It is how
// a program that goes around the proxy comes to be reported by the name it wanted.
func denyName(query []byte) []byte {
	name, answer := readQuery(query)
	if name != "" {
		lookedUp.send(name)
	}
	return answer
}

// readQuery returns a name only if the query is for its address, and no answer if it is malformed.
func readQuery(query []byte) (name string, noSuchName []byte) {
	const headerSize, typeA, typeAAAA = 12, 1, 28
	var labels []string
	at := headerSize
	for at < len(query) && query[at] != 0 && at+1+int(query[at]) <= len(query) {
		labels = append(labels, string(query[at+1:at+1+int(query[at])]))
		at += 1 + int(query[at])
	}
	if at+5 > len(query) || query[at] != 0 {
		return "", nil
	}
	if kind := binary.BigEndian.Uint16(query[at+1:]); kind == typeA || kind == typeAAAA {
		name = strings.ToLower(strings.Join(labels, "."))
	}
	header := []byte{query[0], query[1], 0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0}
	return name, append(header, query[headerSize:at+5]...)
}
