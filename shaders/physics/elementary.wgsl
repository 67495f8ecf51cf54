// Functions that WGSL has only for f32.
// Given: REAL_IS_REFINED and NARROW_IS_REFINED, which hold for a GPU's own f64.

// ln 2 in two parts. The first has nine bits, so its product with an exponent is exact.
const LN2_HIGH = 0.693359375;
const LN2_LOW = -2.1219444005469058277e-4;

// e^x is 2^twos * (1 + excess).
struct Exponential {
    twos: i32,
    excess: real,
}

// Taylor's series to r^13, after taking out the nearest power of two so that |r| <= ln 2 / 2.
fn split_exponential(x: real) -> Exponential {
    let bounded = clamp(x, -1000.0, 1000.0);
    let twos = floor(bounded * 1.4426950408889634074 + 0.5);
    let r = (bounded - twos * LN2_HIGH) - twos * LN2_LOW;
    var series = real(1.0);
    for (var n = 13; n > 1; n--) {
        series = 1.0 + r * series * (1.0 / real(n));
    }
    return Exponential(i32(twos), r * series);
}

fn exponential(x: real) -> real {
    let parts = split_exponential(x);
    return ldexp(1.0 + parts.excess, parts.twos);
}

// From e^2x - 1, formed so that a small x keeps its digits.
fn hyperbolic_tangent(x: real) -> real {
    let parts = split_exponential(2.0 * clamp(x, -20.0, 20.0));
    let scale = ldexp(real(1.0), parts.twos);
    let less_one = scale * parts.excess + (scale - 1.0);
    return less_one / (less_one + 2.0);
}

// ln m = 2 atanh((m - 1) / (m + 1)), by its series, with m between sqrt(1/2) and sqrt(2).
// The power of two is read from the bits of an f32, so x must lie between 1e-37 and 1e38.
fn logarithm(x: real) -> real {
    let exponent = i32(bitcast<u32>(f32(x) * 1.41421356) >> 23u) - 127;
    let m = ldexp(x, -exponent);
    let twos = real(exponent);
    let s = (m - 1.0) / (m + 1.0);
    var series = real(0.0);
    for (var n = 21; n > 0; n -= 2) {
        series = series * s * s + 1.0 / real(n);
    }
    return twos * LN2_HIGH + (2.0 * s * series + twos * LN2_LOW);
}

// For a positive base.
fn power(base: real, exponent: real) -> real {
    return exponential(exponent * logarithm(base));
}

// These two refine an f32 guess to within a rounding or two, so x must lie in the range of f32. The built-in ones
// branch for extreme values, and nothing is overlapped with them.
fn reciprocal(x: real) -> real {
    if !REAL_IS_REFINED {
        return 1.0 / x;
    }
    let guess = real(1.0 / f32(x));
    let error = 1.0 - x * guess;
    return guess + guess * (error + error * error);
}

fn inverse_root(x: real) -> real {
    if !REAL_IS_REFINED {
        return inverseSqrt(x);
    }
    let guess = real(inverseSqrt(f32(x)));
    let error = 1.0 - x * guess * guess;
    return guess + guess * error * (0.5 + 0.375 * error);
}

fn narrow_reciprocal(x: narrow) -> narrow {
    if !NARROW_IS_REFINED {
        return 1.0 / x;
    }
    return narrow(reciprocal(real(x)));
}

// 0 up to `start` and 1 from `end`, and a cubic between that leaves no kink.
fn smooth_step(start: real, end: real, value: real) -> real {
    let along = clamp((value - start) * (1.0 / (end - start)), 0.0, 1.0);
    return along * along * (3.0 - 2.0 * along);
}
