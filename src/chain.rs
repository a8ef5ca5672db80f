//! Neighbouring codecs, parsed once and joined into one program for each direction.

use crate::codecs::{CodecKind, FillRule};
use crate::config::{self, Json, View, scalar};
use crate::error::{Code, Error, Result, error};
use crate::program::Program;
use crate::types::DataType;
use crate::value::Scalar;

const MAX_CODECS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Encode,
    Decode,
}

pub struct Chain {
    pub data_type: DataType,
    pub encoded_type: DataType,
    pub encoded_fill: Option<Scalar>,
    /// False once a codec has passed the fill value on untransformed.
    pub fill_is_encoded: bool,
    /// Whether encoding a decoded element may store another value than the one that was read.
    pub may_drift: bool,
    /// Some arrays can be read but not safely written.
    encode: Result<Program>,
    decode: Program,
    only_whole_chunks: bool,
}

impl Chain {
    /// Parses a list of `{ name, configuration }`.
    pub fn new<J: Json>(data_type: DataType, codecs: &J, fill: Option<&J>) -> Result<Self> {
        let count = config::list(codecs, "the list of codecs", MAX_CODECS)?;
        let given_fill = fill.map(|fill| scalar::element(fill, data_type, "the fill value"));
        let mut fill = given_fill.map(|fill| fill.map(|value| (data_type, value))).transpose();
        let mut encoded_type = data_type;
        let (mut encode, mut decode) = (Ok(Vec::new()), Vec::new());
        let (mut fill_is_encoded, mut may_drift, mut only_whole_chunks) = (true, false, false);

        for position in 0..count {
            let (kind, configuration) = CodecKind::of(&codecs.at(position))?;
            let mut codec = kind.parse(configuration.as_ref(), encoded_type)?;
            let fill_here = fill.clone().map_err(|error| error.in_codec(kind.name()))?;
            if let Some((_, value)) = fill_here.filter(|_| fill_is_encoded) {
                let encoded = codec.encode_value(value);
                if codec.fill == FillRule::Encoded {
                    let encoded = encoded.map_err(|error| {
                        error
                            .reworded(format_args!("cannot encode the fill value {value}: {error}"))
                    })?;
                    fill = Ok(Some((codec.encoded_type, encoded)));
                } else {
                    fill_is_encoded = false;
                    only_whole_chunks = encoded.is_err();
                }
            }
            encoded_type = codec.encoded_type;
            may_drift |= codec.may_drift;
            encode = encode.and_then(|mut steps| {
                steps.append(&mut codec.encode?);
                Ok(steps)
            });
            codec.decode.append(&mut decode);
            decode = codec.decode;
        }
        Ok(Self {
            data_type,
            encoded_type,
            encoded_fill: fill?.map(|(fill_type, value)| fill_type.to_scalar(value)),
            fill_is_encoded,
            may_drift,
            encode: encode.map(|steps| Program::new(data_type, encoded_type, steps)),
            decode: Program::new(encoded_type, data_type, decode),
            only_whole_chunks,
        })
    }

    /// The codecs as they should be saved: defaults left out, and nothing that JSON would lose.
    pub fn canonical<J: Json>(mut data_type: DataType, codecs: &J) -> Result<J> {
        let canonical = J::new(View::List(0));
        for position in 0..config::list(codecs, "the list of codecs", MAX_CODECS)? {
            let (kind, configuration) = CodecKind::of(&codecs.at(position))?;
            let encoded_type = kind.parse(configuration.as_ref(), data_type)?.encoded_type;
            let written = kind.canonical(configuration.as_ref(), data_type, encoded_type)?;
            canonical.push(kind.entry(written));
            data_type = encoded_type;
        }
        Ok(canonical)
    }

    pub fn program(&self, direction: Direction) -> Result<&Program> {
        match direction {
            Direction::Encode => self.encode.as_ref().map_err(Error::clone),
            Direction::Decode => Ok(&self.decode),
        }
    }

    /// Converts little-endian elements. `output` must have room for exactly as many.
    pub fn run(&self, direction: Direction, input: &[u8], output: &mut [u8]) -> Result<()> {
        self.program(direction)?.run(input, output).map_err(|error| {
            if direction == Direction::Decode || !self.only_whole_chunks {
                return error;
            }
            error.reworded(format_args!(
                "{error}. This array's fill value cannot be encoded, so it takes only whole \
                 chunks; scale_offset and cast_value can give the fill value a code"
            ))
        })
    }

    /// Converts one number, by the path that the elements of an array take.
    pub fn scalar<J: Json>(&self, direction: Direction, given: &J) -> Result<Scalar> {
        let (from, to) = match direction {
            Direction::Encode => (self.data_type, self.encoded_type),
            Direction::Decode => (self.encoded_type, self.data_type),
        };
        let value = scalar::datum(given, from)
            .map_err(|error| error.with_code(Code::InvalidInput).at(0))?;
        let mut output = [0; 8];
        let input = from.write(value).to_le_bytes();
        self.run(direction, &input[..from.size()], &mut output[..to.size()])?;
        Ok(to.to_scalar(to.read(u64::from_le_bytes(output))))
    }

    /// The size of `bytes` of elements once they are encoded.
    pub fn encoded_size(&self, bytes: f64) -> Result<f64> {
        let count = bytes / self.data_type.size() as f64;
        if count >= 0.0 && count.is_finite() && count.trunc() == count {
            return Ok(count * self.encoded_type.size() as f64);
        }
        let (bytes, data_type) = (crate::Value::Float(bytes), self.data_type);
        Err(error!(InvalidInput, "{bytes} bytes are not a whole number of {data_type} elements"))
    }

    /// The number of table entries held, which is what makes a chain large.
    pub fn pairs(&self) -> usize {
        self.decode.pairs() + self.encode.as_ref().map_or(0, Program::pairs)
    }
}
