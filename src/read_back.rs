//! Encoding that refuses a value which would read back as NaN, and a NaN which would not.
//!
//! The rule is to decode what was encoded, and compare. Most chains have a shortcut. Say NaN is
//! stored as 255, and nothing else on the way back can make a NaN. Then an encoder that refuses to
//! land on 255 accepts only what the rule accepts, in one pass. Whatever it refuses goes to the rule.

use crate::bytes::load_bits;
use crate::error::{Result, error};
use crate::kernels::Runner;
use crate::program::Program;
use crate::rounding::RangeRule;
use crate::scalar_map::ScalarMap;
use crate::step::{Operation, Step};
use crate::types::FloatFormat;
use crate::value::Value;

/// Elements that are decoded at a time.
const TILE: usize = 1024;

pub struct ReadBack {
    /// Decodes to the array's own type, whatever the caller's is.
    decode: Runner,
    shortcut: Option<Runner>,
}

impl ReadBack {
    pub fn new(encode: Program, decode: Program) -> Self {
        let own = decode.steps.iter().take_while(|step| step.origin.codec.is_some()).count();
        let decode = Program::new(decode.from, &decode.steps[..own]);
        Self {
            shortcut: shortcut(encode, decode).map(|steps| Runner::new(encode.from, steps)),
            decode: Runner::new(decode.from, decode.steps.to_vec()),
        }
    }

    pub fn kernel_name(&self) -> &'static str {
        self.shortcut.as_ref().map_or("decode and compare", Runner::kernel_name)
    }

    pub fn encode(&self, encode: &Runner, input: &[u8], output: &mut [u8]) -> Result<()> {
        if self.shortcut.as_ref().is_some_and(|shortcut| shortcut.run(input, output).is_ok()) {
            return Ok(());
        }
        let (given, Program { from: code, to: back, .. }) =
            (encode.program().from, self.decode.program());
        let (given_size, code_size, back_size) = (given.size(), code.size(), back.size());
        let (was_nan, is_nan) = (given.nan_test(), back.nan_test());
        let accepted = |outcome: &Result<()>, count: usize| {
            outcome.as_ref().err().and_then(|error| error.0.index).map_or(count, |at| at as usize)
        };

        let encoded = encode.run(input, output);
        let end = accepted(&encoded, input.len() / given_size);
        let mut tile = [0; 8 * TILE];
        let mut start = 0;
        while start < end {
            let count = (end - start).min(TILE);
            let codes = &output[start * code_size..][..count * code_size];
            let decoded = self.decode.run(codes, &mut tile[..count * back_size]);
            let readable = accepted(&decoded, count);
            for index in 0..readable {
                let was_nan = was_nan(load_bits(input, given_size, start + index));
                let bits = load_bits(&tile, back_size, index);
                let value = || given.read(load_bits(input, given_size, start + index));
                if was_nan == is_nan(bits) || is_mapped_on_purpose(encode.program(), value()) {
                    continue;
                }
                let (code, back) = (code.read(load_bits(codes, code_size, index)), back.read(bits));
                let error = if was_nan {
                    error!(
                        NotFinite,
                        "it is stored as {code}, which reads back as {back}; give NaN a code that \
                         decodes to NaN"
                    )
                } else {
                    error!(
                        OutOfRange,
                        "it is stored as {code}, which reads back as NaN; write NaN if it is \
                         missing, or pack the array for a range that holds it"
                    )
                };
                return Err(error.at(start + index));
            }
            decoded.map_err(|error| {
                let error = error.reworded(format_args!("it could not be read back: {error}"));
                error.at(start + readable)
            })?;
            start += count;
        }
        encoded
    }
}

/// Whether `scalar_map` names this NaN or infinity: the array's author then chose what it becomes.
fn is_mapped_on_purpose(encode: Program, value: Value) -> bool {
    let first_to_name_it = encode.steps.iter().find_map(|step| match &step.operation {
        Operation::Cast(cast) => cast.map.get(value).map(|_| cast),
        _ => None,
    });
    // A cast that reserves codes is CF's, whose mask is meant to read back as NaN.
    !value.is_finite() && first_to_name_it.is_some_and(|cast| cast.reserved.len() == 0)
}

/// Steps that give `encode`'s codes, and accept no value that fails to read back.
fn shortcut(encode: Program, decode: Program) -> Option<Vec<Step>> {
    let mut steps = encode.steps.to_vec();
    let is_exact = |step: &Step| match step.operation {
        Operation::Scale(_) | Operation::Unscale(_) => step.to.is_integer(),
        _ => step.origin.codec.is_none() || (step.is_lossless_cast() && step.to.is_integer()),
    };
    let is_reinterpreted = encode.to != decode.from;
    if encode.steps.iter().chain(decode.steps).all(is_exact) && !is_reinterpreted {
        return Some(steps);
    }

    // Only the two casts that touch the codes may have maps, and only NaN may be sent to a code.
    let nan = Value::Float(f64::NAN);
    let is_mapped = |step: &Step| step.map().is_some();
    let nan_comes_back = encode.from.is_integer()
        || encode.try_value(nan).is_none_or(|x| decode.try_value(x).is_some_and(Value::is_nan));
    if is_reinterpreted
        || !nan_comes_back
        || !decode.steps.iter().all(neither_fails_nor_makes_nan)
        || decode.steps.iter().skip(1).any(is_mapped)
        || encode.steps.iter().rev().skip(1).any(is_mapped)
    {
        return None;
    }
    let last = steps.last_mut();
    let sent = last.as_deref().and_then(Step::map);
    if sent.is_some_and(|map| map.len() > usize::from(map.get(nan).is_some())) {
        return None;
    }
    if let Some(map) = decode.steps.first().and_then(Step::map) {
        let Operation::Cast(cast) = &mut last?.operation else { return None };
        let mut codes = Vec::new();
        for code in map.keys(decode.from).chain(cast.reserved.keys(decode.from)) {
            codes.push(code);
        }
        cast.reserved = ScalarMap::of_keys(&codes, 0);
    }
    Some(steps)
}

/// Its map aside.
fn neither_fails_nor_makes_nan(step: &Step) -> bool {
    step.to.as_float().is_some_and(FloatFormat::has_infinity)
        && match &step.operation {
            // An operand is finite, and a scale of zero cannot be encoded with.
            Operation::Arithmetic { refuse_overflow, .. } => !refuse_overflow,
            Operation::Cast(cast) => {
                let holds_any_integer = step.from.is_integer() && step.to.size() >= 4;
                cast.range == RangeRule::Clamp || holds_any_integer || step.to.contains(step.from)
            }
            _ => false,
        }
}
