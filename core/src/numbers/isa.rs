//! Choosing the instruction set that the kernel runs on.

use fearless_simd::Level;

/// An instruction set that this processor has.
///
/// Results can differ between instruction sets, by rounding alone.
#[derive(Clone, Copy, Debug)]
pub struct Isa(pub(crate) Kind);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Simd128(fearless_simd::WasmSimd128),
}

/// Evaluates `$work` with `$lanes` bound to the [`Lanes`](super::Lanes) of `$isa`, in a function
/// compiled for that instruction set. Whatever `$work` calls must be `#[inline(always)]`.
macro_rules! on_lanes {
    ($isa:expr, $lanes:pat => $work:expr) => {{
        use $crate::numbers::isa::Kind;
        match $isa.0 {
            Kind::Scalar => {
                let $lanes = $crate::numbers::Scalar;
                $work
            }
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2(simd) => on_lanes!(@vectors simd, $lanes => $work),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(simd) => on_lanes!(@vectors simd, $lanes => $work),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(simd) => on_lanes!(@vectors simd, $lanes => $work),
            #[cfg(target_arch = "aarch64")]
            Kind::Neon(simd) => on_lanes!(@vectors simd, $lanes => $work),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Kind::Simd128(simd) => on_lanes!(@vectors simd, $lanes => $work),
        }
    }};
    (@vectors $simd:ident, $lanes:pat => $work:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || {
                let $lanes = $crate::numbers::vector::Vectors($simd);
                $work
            },
        )
    };
}
pub(crate) use on_lanes;

impl Isa {
    /// One lane of plain floats, as on a microcontroller.
    pub const SCALAR: Self = Self(Kind::Scalar);

    /// The widest that is available.
    #[inline]
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::SCALAR)
    }

    /// All that are available, narrowest first. Without the `std` feature, these are the ones
    /// that the program was compiled for.
    #[inline]
    pub fn available() -> impl Iterator<Item = Self> {
        #[allow(unused_variables, reason = "a microcontroller has no vectors to ask about")]
        let level = Level::try_detect().unwrap_or(Level::baseline());
        let kinds = [
            Some(Kind::Scalar),
            #[cfg(target_arch = "x86_64")]
            level.as_sse2().map(Kind::Sse2),
            #[cfg(target_arch = "x86_64")]
            level.as_avx2().map(Kind::Avx2),
            #[cfg(target_arch = "x86_64")]
            level.as_avx512().map(Kind::Avx512),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(Kind::Neon),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            level.as_wasm_simd128().map(Kind::Simd128),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// Its usual name, such as `AVX2`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Kind::Sse2(_) => "SSE2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "aarch64")]
            Kind::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Kind::Simd128(_) => "SIMD128",
        }
    }

    /// Runs an `#[inline(always)]` closure compiled for this instruction set, so that the
    /// compiler can use it for plain loops.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        on_lanes!(self, _ => work())
    }
}
