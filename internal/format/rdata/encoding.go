package rdata

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// nativeEncoding returns the one that a file's header names as its writer's. It is nil for UTF-8, ASCII and any that is not known.
func nativeEncoding(name string) encoding.Encoding {
	short := strings.NewReplacer("WINDOWS", "CP", "IBM CODE PAGE", "CP", "-", "", "_", "", " ", "")
	name = short.Replace(strings.ToUpper(name))
	switch name {
	case "ISO88591", "LATIN1":
		return charmap.Windows1252
	case "CP932", "SJIS", "SHIFTJIS":
		return japanese.ShiftJIS
	case "EUCJP":
		return japanese.EUCJP
	case "CP936", "GBK", "GB2312", "EUCCN":
		return simplifiedchinese.GBK
	case "GB18030":
		return simplifiedchinese.GB18030
	case "CP949", "EUCKR":
		return korean.EUCKR
	case "CP950", "BIG5":
		return traditionalchinese.Big5
	}
	for _, known := range charmap.All {
		if page, ok := known.(*charmap.Charmap); ok && short.Replace(strings.ToUpper(page.String())) == name {
			return page
		}
	}
	return nil
}

// fromNative converts a string that bears no mark of its encoding. One that would not convert back stays bytes, so that no two merge.
func fromNative(native encoding.Encoding, text []byte) rString {
	switch {
	case !bytes.ContainsFunc(text, func(r rune) bool { return r >= 0x80 }):
		return rString{text: text}
	case native == charmap.Windows1252:
		return rString{text: fromLatin1(text)}
	}
	decoded, _ := native.NewDecoder().Bytes(text) // What it cannot decode does not convert back.
	if back, err := native.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(back, text) {
		return rString{text: text, isBytes: true}
	}
	return rString{text: decoded}
}

// fromLatin1 reads Latin-1 as R does, with Windows' characters in the places of the control codes.
func fromLatin1(text []byte) []byte {
	var decoded strings.Builder
	for _, b := range text {
		character := charmap.Windows1252.DecodeByte(b)
		if character == '\uFFFD' {
			character = rune(b)
		}
		decoded.WriteRune(character)
	}
	return []byte(decoded.String())
}
