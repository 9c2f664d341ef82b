//! Digests, character sets, and bytes as text.

use arrow::datatypes::DataType::*;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use datafusion::common::{Result, plan_err};
use datafusion::functions::crypto;
use datafusion_spark::function::hash;

use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::from_utf16;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::value::Value;

pub const FUNCTIONS: &[Function] = &[
    function("md5", &[Bytes], |call| call.library(crypto::md5(), Utf8)),
    function("sha,sha1", &[Bytes], |call| call.library(hash::sha1(), Utf8)),
    function("sha2", &[Bytes, Int], |call| match call.constant_integer(1, 0)? {
        0 | 224 | 256 | 384 | 512 => call.library(hash::sha2(), Utf8),
        1 => Ok(Value::new(hash::sha1().call(vec![call.arg(0)?.expr]), Utf8)),
        _ => Value::null(&Utf8),
    }),
    function("crc32", &[Bytes], |call| call.library(hash::crc32(), Int64)),
    function("uuid", &[], |call| call.library(datafusion::functions::string::uuid(), Utf8)),
    function("base64", &[Bytes], |call| {
        call.kernel(Utf8, |batch| {
            let bytes = batch.bytes(0)?;
            batch.to_texts(|row| Some(STANDARD.encode(bytes.at(row)?)))
        })
    }),
    function("unbase64", &[Text], |call| to_bytes(call, |text| Some(unbase64(text)))),
    function("hex", &[Scalar], hex),
    function("unhex", &[Text], |call| to_bytes(call, unhex)),
    function("ascii", &[Text], |call| {
        call.kernel(Int32, |batch| {
            let texts = batch.texts(0)?;
            batch.to_numbers(|row| Some(i32::from(texts.at(row)?.bytes().next().unwrap_or(0) as i8)))
        })
    }),
    function("chr", &[Number], chr),
    function("encode", &[Str, Str], |call| {
        let charset = Charset::of(call)?;
        to_bytes(call, move |text| Some(charset.encode(text)))
    }),
    function("decode", &[Bytes, Str], |call| {
        let charset = Charset::of(call)?;
        call.kernel(Utf8, move |batch| {
            let bytes = batch.bytes(0)?;
            batch.to_texts(|row| {
                let text = charset.decode(bytes.at(row)?);
                batch.or_refuse(text.ok_or("decode was given bytes that are not in the named character set"))
            })
        })
    }),
];

fn to_bytes(call: &Call, read: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Result<Value> {
    call.kernel(Binary, move |batch| {
        let texts = batch.texts(0)?;
        batch.to_bytes(|row| read(texts.at(row)?))
    })
}

/// Takes both alphabets, skips whatever is in neither, and stops at the first `=`.
fn unbase64(text: &str) -> Vec<u8> {
    let letters = text.bytes().take_while(|letter| *letter != b'=');
    let values = letters.filter_map(|letter| match letter {
        b'A'..=b'Z' => Some(letter - b'A'),
        b'a'..=b'z' => Some(letter - b'a' + 26),
        b'0'..=b'9' => Some(letter - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    });
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0_u16, 0);
    for value in values {
        (bits, count) = (bits << 6 | u16::from(value), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}

fn hex(call: &Call) -> Result<Value> {
    let value = match call.arg(0)? {
        value if value.ty.is_integer() => value.cast(&Int64)?,
        value @ Value { ty: Binary, .. } => value,
        value => value.cast(&Utf8)?.cast(&Binary)?,
    };
    let hex = datafusion_spark::function::math::hex();
    Ok(Value::new(hex.call(vec![value.expr]), Utf8))
}

fn unhex(text: &str) -> Option<Vec<u8>> {
    let pairs = text.as_bytes().rchunks(2).rev();
    let byte = |pair| Some(i16::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()? as u8);
    pairs.map(byte).collect()
}

/// The code is cut to 16 bits and then to Latin-1.
fn chr(call: &Call) -> Result<Value> {
    let code = call.arg(0)?;
    let args = [code.clone().cast(&Float64)?, code.cast(&Int16)?];
    Ok(kernel("chr", Utf8, args, |batch| {
        let (signs, codes) = (batch.numbers::<f64>(0)?, batch.numbers::<i16>(1)?);
        batch.write_texts(|row, out| {
            let (is_negative, code) = (signs.at(row)? < 0.0, codes.at(row)?);
            out.extend((!is_negative && code >= 0).then_some(char::from(code as u8)));
            Some(())
        })
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Charset {
    Utf8,
    /// One byte a letter, up to this one.
    Bytes(char),
    Utf16,
    Utf16Big,
    Utf16Little,
}

impl Charset {
    fn of(call: &Call) -> Result<Self> {
        let name = call.arg(1)?.constant_text()?.unwrap_or_default();
        Ok(match name.to_uppercase().as_str() {
            "UTF-8" | "UTF8" => Self::Utf8,
            "US-ASCII" | "ASCII" => Self::Bytes('\x7f'),
            "ISO-8859-1" | "LATIN1" => Self::Bytes('\u{ff}'),
            "UTF-16" => Self::Utf16,
            "UTF-16BE" => Self::Utf16Big,
            "UTF-16LE" => Self::Utf16Little,
            _ => {
                return plan_err!(
                    "{} takes a constant UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE or UTF-16LE",
                    call.name
                );
            }
        })
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Bytes(last) => text.chars().map(|c| if c <= last { c as u8 } else { b'?' }).collect(),
            Self::Utf16 if !text.is_empty() => Self::Utf16Big.encode(&format!("\u{feff}{text}")),
            Self::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> Option<String> {
        match (self, bytes) {
            (Self::Utf8, _) => String::from_utf8(bytes.into()).ok(),
            (Self::Bytes(last), _) => bytes.iter().map(|byte| Some(char::from(*byte)).filter(|c| *c <= last)).collect(),
            (Self::Utf16, [0xff, 0xfe, rest @ ..]) => Self::Utf16Little.decode(rest),
            (Self::Utf16, [0xfe, 0xff, rest @ ..]) => Self::Utf16Big.decode(rest),
            _ => {
                let unit = if self == Self::Utf16Little { u16::from_le_bytes } else { u16::from_be_bytes };
                let (pairs, odd) = bytes.as_chunks();
                odd.is_empty().then(|| from_utf16(pairs.iter().copied().map(unit)).collect())
            }
        }
    }
}
