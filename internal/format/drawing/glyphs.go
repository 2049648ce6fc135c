package drawing

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// namedGlyphs lists names of PostScript glyphs, each followed by what it stands for. Accented letters are composed instead.
const namedGlyphs = `exclam ! quotedbl " numbersign # dollar $ percent % ampersand & quotesingle ' parenleft ( parenright ) asterisk * plus +
comma , hyphen - period . slash / zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9 colon : semicolon ; less < equal =
greater > question ? at @ bracketleft [ backslash \ bracketright ] asciicircum ^ underscore _ braceleft { bar | braceright } asciitilde ~
quoteleft ‘ quoteright ’ quotedblleft “ quotedblright ” quotesinglbase ‚ quotedblbase „ guillemotleft « guillemotright » endash – emdash —
ff ff fi fi fl fl ffi ffi ffl ffl germandbls ß ae æ AE Æ oe œ OE Œ oslash ø Oslash Ø lslash ł Lslash Ł eth ð Eth Ð thorn þ Thorn Þ dotlessi ı
grave ˋ acute ´ dieresis ¨ circumflex ˆ tilde ˜ macron ¯ caron ˇ breve ˘ ring ˚ cedilla ¸ dotaccent ˙ hungarumlaut ˝ ogonek ˛
minus − plusminus ± minusplus ∓ multiply × divide ÷ degree ° periodcentered · dotmath ⋅ bullet • openbullet ◦ ellipsis … dagger † daggerdbl ‡
section § paragraph ¶ copyright © registered ® trademark ™ sterling £ yen ¥ cent ¢ Euro € perthousand ‰ fraction ⁄ exclamdown ¡ questiondown ¿
onehalf ½ onequarter ¼ threequarters ¾ onesuperior ¹ twosuperior ² threesuperior ³ asteriskmath ∗ prime ′ minute ′ second ″
lessequal ≤ greaterequal ≥ notequal ≠ approxequal ≈ similar ∼ similarequal ≃ equivalence ≡ proportional ∝ infinity ∞ lessmuch ≪ greatermuch ≫
partialdiff ∂ nabla ∇ gradient ∇ summation ∑ product ∏ integral ∫ radical √ element ∈ union ∪ intersection ∩ universal ∀ existential ∃
logicaland ∧ logicalor ∨ logicalnot ¬ perpendicular ⊥ bardbl ‖ emptyset ∅ propersubset ⊂ reflexsubset ⊆ angbracketleft ⟨ angbracketright ⟩
arrowleft ← arrowright → arrowup ↑ arrowdown ↓ arrowboth ↔ arrowdblright ⇒ circleplus ⊕ circlemultiply ⊗ star ⋆ lscript ℓ check ✓
alpha α beta β gamma γ delta δ epsilon ε epsilon1 ϵ zeta ζ eta η theta θ theta1 ϑ iota ι kappa κ lambda λ mu μ nu ν xi ξ omicron ο pi π rho ρ
sigma σ sigma1 ς tau τ upsilon υ phi φ phi1 ϕ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω`

var glyphsByName = sync.OnceValue(func() map[string]string {
	glyphs := map[string]string{"space": " ", "nbspace": " "}
	for pair := range slices.Chunk(strings.Fields(namedGlyphs), 2) {
		glyphs[pair[0]] = pair[1]
	}
	return glyphs
})

var accents = map[string]string{
	"grave": "\u0300", "acute": "\u0301", "circumflex": "\u0302", "tilde": "\u0303", "macron": "\u0304", "breve": "\u0306", "dotaccent": "\u0307",
	"dieresis": "\u0308", "ring": "\u030a", "hungarumlaut": "\u030b", "caron": "\u030c", "cedilla": "\u0327", "ogonek": "\u0328",
}

// Glyph returns the characters that a glyph's name stands for. For a name that it does not know, it returns that name in braces.
func Glyph(name string) (characters string, known bool) {
	plain, _, _ := strings.Cut(name, ".") // What follows names a variant, as in "one.oldstyle".
	if characters, known := glyphsByName()[plain]; known {
		return characters, true
	}
	if plain != "" && plain[0]|0x20 >= 'a' && plain[0]|0x20 <= 'z' && (len(plain) == 1 || accents[plain[1:]] != "") {
		return norm.NFC.String(plain[:1] + accents[plain[1:]]), true
	}
	if digits := strings.TrimPrefix(strings.TrimPrefix(plain, "uni"), "u"); digits != plain && len(digits) >= 4 && len(digits) <= 6 {
		if code, err := strconv.ParseUint(digits, 16, 21); err == nil {
			return string(rune(code)), true
		}
	}
	if first, rest, isLigature := strings.Cut(plain, "_"); isLigature && len(plain) < 40 {
		before, knownBefore := Glyph(first)
		if after, knownAfter := Glyph(rest); knownBefore && knownAfter {
			return before + after, true
		}
	}
	return "{" + name + "}", false
}

// SymbolCharacter returns what a code stands for in the font Symbol, or "".
func SymbolCharacter(code int) string {
	const lower = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
	const upper = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
	for first, characters := range map[int][]rune{32: []rune(lower), 160: []rune(upper)} {
		if code >= first && code-first < len(characters) {
			return string(characters[code-first])
		}
	}
	return ""
}

// UsualWidth estimates a character's width, as a share of its size, for a font that a file only names.
func UsualWidth(font, character string) float64 {
	if strings.Contains(font, "Courier") {
		return 0.6
	}
	narrower := 1.0
	if strings.Contains(font, "Times") {
		narrower = 0.9
	}
	for _, class := range []struct {
		characters string
		width      float64
	}{
		{"ijl'|", 0.222}, {" !,./:;I[\\]ft", 0.278}, {"()-r", 0.333}, {"Jcksvxyz", 0.5}, {"+<=>~−", 0.584}, {"FTZ", 0.611},
		{"ABEKPSVXY&", 0.667}, {"CDHNRUw", 0.722}, {"GOQ", 0.778}, {"Mm%", 0.85}, {"W@", 0.95},
	} {
		if strings.Contains(class.characters, character) {
			return class.width * narrower
		}
	}
	return 0.556 * narrower
}
