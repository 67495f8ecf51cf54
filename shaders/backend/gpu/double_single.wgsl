// Double-single arithmetic: a number is the sum of two f32, the second within a few last bits of the first. The sums
// and products are Dekker's (Numer. Math. 18, 1971). WGSL does not promise that `fma` is fused, so it is used only
// where that has been seen.
// Where the first f32 is infinite or NaN, the second means nothing.
// Given: `parameters.threads`, which is below 2^31; PAIR_IS_FUSED.

const PAIR_SIGN = 0x80000000u;
const PAIR_INFINITY = 0x7f800000u;
// The difference of the two biases, where an f64 has its exponent.
const PAIR_BIAS = 896u << 20u;

// x itself, but no compiler can tell. Fast maths would take each rounding error here for zero.
fn pair_opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ (parameters.threads >> 31u));
}

// Fast maths would take any number that it can see for finite.
fn pair_finite_or_zero(x: f32) -> f32 {
    let bits = bitcast<u32>(x) ^ (parameters.threads >> 31u);
    return bitcast<f32>(select(0u, bits, (bits & ~PAIR_SIGN) < PAIR_INFINITY));
}

fn pair_normalised(high: f32, low: f32) -> vec2<f32> {
    let small = pair_finite_or_zero(low);
    let sum = pair_opaque(high + small);
    return vec2(sum, small - pair_opaque(sum - high));
}

fn pair_add(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    let is_a_larger = abs(a.x) > abs(b.x);
    let sum = pair_opaque(a.x + b.x);
    let error = pair_opaque(select(a.x, b.x, is_a_larger) - pair_opaque(sum - select(b.x, a.x, is_a_larger)));
    return pair_normalised(sum, error + (a.y + b.y));
}

// Each half has 12 bits, so the product of two is exact.
fn pair_halves(x: f32) -> vec2<f32> {
    let top = bitcast<f32>(bitcast<u32>(x) & 0xfffff000u);
    return vec2(top, pair_opaque(x - top));
}

fn pair_multiply(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    let product = pair_opaque(a.x * b.x);
    if PAIR_IS_FUSED {
        return vec2(product, fma(a.y, b.x, fma(a.x, b.y, pair_opaque(fma(a.x, b.x, -product)))));
    }
    let u = pair_halves(a.x);
    let v = pair_halves(b.x);
    let error = pair_opaque(pair_opaque(pair_opaque(u.x * v.x - product) + u.x * v.y) + u.y * v.x);
    return vec2(product, error + u.y * v.y + (a.x * b.y + a.y * b.x));
}

// a - b, to the precision of one f32.
fn pair_gap(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return pair_opaque(select(a.x - b.x, 0.0, a.x == b.x)) + pair_finite_or_zero(a.y - b.y);
}

// These two take one step of Newton's method from the answer in f32.
fn pair_divide(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    let guess = pair_from_f32(a.x / b.x);
    return pair_normalised(guess.x, pair_gap(a, pair_multiply(guess, b)) / b.x);
}

fn pair_sqrt(a: vec2<f32>) -> vec2<f32> {
    let guess = pair_from_f32(sqrt(a.x));
    return pair_normalised(guess.x, 0.5 * pair_gap(a, pair_multiply(guess, guess)) / max(guess.x, 1e-30));
}

fn pair_abs(a: vec2<f32>) -> vec2<f32> {
    return select(a, -a, a.x < 0.0);
}

fn pair_min(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return select(b, a, pair_gap(a, b) < 0.0);
}

fn pair_max(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    return select(b, a, pair_gap(a, b) > 0.0);
}

fn pair_floor(a: vec2<f32>) -> vec2<f32> {
    let parts = pair_normalised(a.x, a.y);
    let whole = floor(parts.x);
    return pair_normalised(whole, select(0.0, floor(parts.y), whole == parts.x));
}

// In two steps, because the exponent of an f64 may be beyond what `ldexp` allows for an f32.
fn pair_ldexp(a: vec2<f32>, exponent: i32) -> vec2<f32> {
    let bounded = clamp(exponent, -252, 252);
    let first = a * ldexp(1.0, bounded / 2);
    return vec2(pair_opaque(first.x), pair_opaque(first.y)) * ldexp(1.0, bounded - bounded / 2);
}

fn pair_from_f32(x: f32) -> vec2<f32> {
    return vec2(pair_opaque(x), 0.0);
}

fn pair_from_u32(x: u32) -> vec2<f32> {
    return pair_normalised(f32(x & ~0xfffu), f32(x & 0xfffu));
}

fn pair_from_i32(x: i32) -> vec2<f32> {
    return pair_normalised(f32(x & ~0xfff), f32(x & 0xfff));
}

fn pair_from_bool(x: bool) -> vec2<f32> {
    return vec2(f32(x), 0.0);
}

fn pair_to_f32(a: vec2<f32>) -> f32 {
    return pair_opaque(a.x + pair_finite_or_zero(a.y));
}

// These two round towards zero, and are for magnitudes below 2^30.
fn pair_to_i32(a: vec2<f32>) -> i32 {
    let whole = pair_floor(pair_abs(a));
    return (i32(whole.x) + i32(whole.y)) * select(1, -1, a.x < 0.0);
}

fn pair_to_u32(a: vec2<f32>) -> u32 {
    return u32(max(pair_to_i32(a), 0));
}

// From the two words of an f64. Beyond the range of f32, it is zero or infinite.
fn pair_unpacked(words: vec2<u32>) -> vec2<f32> {
    let magnitude = words.y & ~PAIR_SIGN;
    let beyond = select(PAIR_INFINITY, PAIR_INFINITY | 0x400000u, magnitude > 0x7ff00000u);
    let within = ((magnitude - PAIR_BIAS) << 3u) | (words.x >> 29u);
    let leading = select(within, beyond, magnitude >= PAIR_BIAS + (255u << 20u));
    let high = select(leading, 0u, magnitude < PAIR_BIAS + (1u << 20u)) | (words.y & PAIR_SIGN);
    let power_of_two = bitcast<f32>(high & (PAIR_SIGN | PAIR_INFINITY));
    return vec2(bitcast<f32>(high), f32(words.x & 0x1fffffffu) * 0x1p-52f * power_of_two);
}

// To the two words of an f64.
fn pair_packed(a: vec2<f32>) -> vec2<u32> {
    let parts = pair_normalised(a.x, a.y);
    let high = bitcast<u32>(parts.x);
    let magnitude = high & ~PAIR_SIGN;
    let sign = high & PAIR_SIGN;
    let fraction = pair_opaque(parts.y * bitcast<f32>(((254u << 23u) - (high & PAIR_INFINITY)) | sign));
    // Just below a power of two, the last bit is worth half as much.
    let is_finer = fraction < 0.0 && (high & 0x7fffffu) == 0u;
    let last_bits = i32(round(fraction * select(0x1p52f, 0x1p53f, is_finer)));
    let borrow = u32(last_bits < 0 && (high << 29u) == 0u);
    let within = vec2((high << 29u) + bitcast<u32>(last_bits), (magnitude >> 3u) + PAIR_BIAS - borrow);
    let beyond = vec2(0u, select(0x7ff00000u, 0x7ff80000u, magnitude > PAIR_INFINITY));
    return select(select(within, beyond, magnitude >= PAIR_INFINITY), vec2(0u), magnitude < (1u << 23u)) | vec2(0u, sign);
}
