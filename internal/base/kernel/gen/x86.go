package main

import "fmt"

// x86 is AVX2 with FMA, or AVX-512 F and BW. AX is scratch.
type x86 struct {
	*function
	name             string
	width, registers int
}

var x86Registers = []string{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13"}

var x86Operations = map[operation]string{
	add: "VADD", subtract: "VSUB", multiply: "VMUL", divide: "VDIV", maximum: "VMAX", minimum: "VMIN",
	addProduct: "VFMADD231", subtractProduct: "VFNMADD231",
}

func (m *x86) r(r register) string { return x86Registers[r] }

func (m *x86) v(v vector) string {
	if m.width == 64 {
		return fmt.Sprintf("Z%d", v)
	}
	return fmt.Sprintf("Y%d", v)
}

func (m *x86) suffix() string    { return m.name }
func (m *x86) vectorBytes() int  { return m.width }
func (m *x86) vectorCount() int  { return m.registers }
func (m *x86) begin(f *function) { m.function = f }

func (m *x86) finish() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m *x86) argument(dst register, name string) { m.emit("MOVQ %s, %s", m.slot(name), m.r(dst)) }
func (m *x86) result(name string, src register)   { m.emit("MOVQ %s, %s", m.r(src), m.slot(name)) }
func (m *x86) set(dst register, value int)        { m.emit("MOVQ $%d, %s", value, m.r(dst)) }
func (m *x86) move(dst, src register)             { m.emit("MOVQ %s, %s", m.r(src), m.r(dst)) }
func (m *x86) addConstant(dst register, by int)   { m.emit("ADDQ $%d, %s", by, m.r(dst)) }
func (m *x86) addRegister(dst, src register)      { m.emit("ADDQ %s, %s", m.r(src), m.r(dst)) }
func (m *x86) store64(base, src register)         { m.emit("MOVQ %s, (%s)", m.r(src), m.r(base)) }
func (m *x86) prefetch(base register, offset int) { m.emit("PREFETCHT0 %d(%s)", offset, m.r(base)) }

func (m *x86) loadIndex(dst, base register) {
	m.emit("MOVLQSX (%s), %s", m.r(base), m.r(dst))
	m.emit("SHLQ $%d, %s", panelShift, m.r(dst))
}

func (m *x86) loadPointer(dst, base register, offset int) {
	m.emit("MOVQ %d(%s), %s", offset, m.r(base), m.r(dst))
}

func (m *x86) jumpUnlessPositive(r register, label string) { m.jump("JLE", r, label) }
func (m *x86) jumpIfZero(r register, label string)         { m.jump("JEQ", r, label) }
func (m *x86) jumpIfPositive(r register, label string)     { m.jump("JGT", r, label) }

func (m *x86) jump(condition string, r register, label string) {
	m.emit("TESTQ %s, %[1]s", m.r(r))
	m.emit("%s %s", condition, label)
}

func (m *x86) floatArgument(dst vector, name string) {
	m.emit("VBROADCAST%s %s, %s", m.pick("SS", "SD"), m.slot(name), m.v(dst))
}

func (m *x86) floatResult(name string, src vector) {
	m.emit("VMOV%s X%d, %s", m.pick("SS", "SD"), src, m.slot(name))
}

func (m *x86) zero(dst vector) {
	if dst < 16 {
		m.emit("VPXOR X%d, X%[1]d, X%[1]d", dst)
	} else {
		m.emit("VPXORQ Z%d, Z%[1]d, Z%[1]d", dst)
	}
}

func (m *x86) load(dst vector, base register, offset int) {
	m.emit("VMOVUPS %d(%s), %s", offset, m.r(base), m.v(dst))
}

func (m *x86) loadWidened(dst vector, base register, offset int) {
	m.emit("VCVTPS2PD %d(%s), %s", offset, m.r(base), m.v(dst))
}

func (m *x86) broadcast(dst vector, base register, offset int) {
	m.emit("VBROADCAST%s %d(%s), %s", m.pick("SS", "SD"), offset, m.r(base), m.v(dst))
}

func (m *x86) store(base register, offset int, src vector) {
	m.emit("VMOVUPS %s, %d(%s)", m.v(src), offset, m.r(base))
}

func (m *x86) storeNarrowed(base register, offset int, src vector) {
	half, convert := "Y", "VCVTPD2PS"
	if m.width == 32 {
		half, convert = "X", "VCVTPD2PSY"
	}
	m.emit("%s %s, %s%d", convert, m.v(src), half, src)
	m.emit("VMOVUPS %s%d, %d(%s)", half, src, offset, m.r(base))
}

func (m *x86) storeFirst(base register, offset int, src vector) {
	m.emit("VMOV%s X%d, %d(%s)", m.pick("SS", "SD"), src, offset, m.r(base))
}

func (m *x86) apply(op operation, dst, a, b vector) {
	m.emit("%s%s %s, %s, %s", x86Operations[op], m.pick("PS", "PD"), m.v(b), m.v(a), m.v(dst))
}

// addFourProducts adds to 32-bit sums. It takes a's bytes as unsigned, and b's as signed.
func (m *x86) addFourProducts(sum, a, b, _ vector) {
	m.emit("VPDPBUSD %s, %s, %s", m.v(b), m.v(a), m.v(sum))
}

// addTwoProducts does so to 16-bit sums, which wrap around.
func (m *x86) addTwoProducts(sum, a, b, scratch vector) {
	m.emit("VPMADDUBSW %s, %s, %s", m.v(b), m.v(a), m.v(scratch))
	m.emit("VPADDW %s, %s, %[2]s", m.v(scratch), m.v(sum))
}

// widenOnto makes each two 16-bit sums one of 32 bits, and adds that in memory to it.
func (m *x86) widenOnto(sum vector, base register, offset int) {
	m.emit("VPMADDWD ones<>(SB), %s, %[1]s", m.v(sum))
	m.emit("VPADDD %d(%s), %s, %[3]s", offset, m.r(base), m.v(sum))
}

// x86Ones declares a vector of 16-bit ones, for which AVX2 has no register to spare.
func x86Ones() (text string) {
	for offset := 0; offset < 64; offset += 8 {
		text += fmt.Sprintf("\nDATA ones<>+%d(SB)/8, $0x0001000100010001", offset)
	}
	return text + "\nGLOBL ones<>(SB), RODATA|NOPTR, $64\n"
}

func (m *x86) addAndConvert(sum, offset vector) {
	m.emit("VPADDD %s, %s, %[2]s", m.v(offset), m.v(sum))
	m.convert(sum, offset)
}

func (m *x86) convert(sum, _ vector) { m.emit("VCVTDQ2PS %s, %[1]s", m.v(sum)) }

func (m *x86) shiftToExponent(v vector) { m.emit("VPSLLQ $52, %s, %[1]s", m.v(v)) }

func (m *x86) shiftDown(dst, src vector, bytes int) {
	switch bytes {
	case 32:
		m.emit("VEXTRACTF64X4 $1, Z%d, Y%d", src, dst)
	case 16:
		m.emit("VEXTRACTF128 $1, Y%d, X%d", src, dst)
	case 8:
		m.emit("VMOVHLPS X%d, X%[1]d, X%d", src, dst)
	default:
		m.emit("VMOVSHDUP X%d, X%d", src, dst)
	}
}

func (m *x86) markGreater(dst register, a, b vector, first int) {
	const greaterThan = 0x1e
	if m.width == 64 {
		m.emit("VCMPPS $%#x, %s, %s, K1", greaterThan, m.v(b), m.v(a))
		m.emit("KMOVW K1, AX")
	} else {
		m.emit("VCMPPS $%#x, %s, %s, %[3]s", greaterThan, m.v(b), m.v(a))
		m.emit("VMOVMSKPS %s, AX", m.v(a))
	}
	m.emit("SHLQ $%d, AX", first)
	m.emit("ORQ AX, %s", m.r(dst))
}
