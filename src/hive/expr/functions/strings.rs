//! String functions. Where Hive counts UTF-16 units, so do these.

use std::ops::Range;

use arrow::array::ArrayRef;
use arrow::array::AsArray;
use arrow::datatypes::DataType::*;
use datafusion::common::{Result, plan_err};
use datafusion::functions::{string, unicode};

use crate::hive::expr::batch::Batch;
use crate::hive::expr::function::{Call, Function, Param::*, function};
use crate::hive::expr::java::from_utf16;
use crate::hive::expr::kernel::kernel;
use crate::hive::expr::nested::{self, Collections};
use crate::hive::expr::value::Value;

/// The longest string that `repeat`, `space`, `lpad` and `rpad` make.
const MAX_LENGTH: usize = 64 << 20;

pub const FUNCTIONS: &[Function] = &[
    function("length,char_length,character_length", &[Any], |call| match call.arg(0)?.ty {
        Utf8 => call.library(unicode::character_length(), Int32),
        Binary if call.name == "length" => byte_length(call),
        _ => call.unsupported_types(),
    }),
    function("octet_length", &[Bytes], byte_length),
    function("upper,ucase", &[Shown], |call| call.library(string::upper(), Utf8)),
    function("lower,lcase", &[Shown], |call| call.library(string::lower(), Utf8)),
    function("trim", &[Str], |call| call.library(string::btrim(), Utf8)),
    function("ltrim", &[Str], |call| call.library(string::ltrim(), Utf8)),
    function("rtrim", &[Str], |call| call.library(string::rtrim(), Utf8)),
    function("reverse", &[Text], |call| call.library(unicode::reverse(), Utf8)),
    function("translate", &[Str, Str, Str], |call| call.library(unicode::translate(), Utf8)),
    function("find_in_set", &[Text, Text], |call| call.library(unicode::find_in_set(), Int32)),
    function("soundex", &[Str], |call| {
        call.kernel(Utf8, |batch| {
            let texts = batch.texts(0)?;
            batch.to_texts(|row| soundex(texts.at(row)?))
        })
    }),
    function("concat", &[Shown], |call| {
        call.kernel(Utf8, |batch| {
            let parts = batch.all(Batch::texts)?;
            batch.write_texts(|row, out| parts.iter().try_for_each(|part| part.at(row).map(|part| out.push_str(part))))
        })
    })
    .repeating(),
    function("concat_ws", &[Str, Any], concat_ws).repeating(),
    function("substr,substring", &[Scalar, Int, Int], substr).requiring(2),
    function("substring_index", &[Str, Str, Int], |call| {
        call.kernel(Utf8, |batch| {
            let (texts, marks, counts) = (batch.texts(0)?, batch.texts(1)?, batch.numbers::<i32>(2)?);
            batch.to_texts(|row| match (texts.at(row)?, marks.at(row)) {
                ("", _) | (_, Some("")) => Some(""),
                (text, mark) => Some(substring_index(text, mark?, counts.at(row)?)),
            })
        })
    }),
    function("instr", &[Shown, Shown], |call| Ok(locate([call.arg(1)?, call.arg(0)?, 1.into()]))),
    function("locate", &[Shown, Shown, Scalar], |call| {
        Ok(locate([call.arg(0)?, call.arg(1)?, call.arg_or(2, 1).cast(&Int32)?]))
    })
    .requiring(2),
    function("replace", &[Text, Text, Text], |call| {
        call.kernel(Utf8, |batch| {
            let (texts, old, new) = (batch.texts(0)?, batch.texts(1)?, batch.texts(2)?);
            batch.to_texts(|row| Some(texts.at(row)?.replace(old.at(row)?, new.at(row)?)))
        })
    }),
    function("lpad", &[Shown, Int, Shown], |call| pad(call, true)),
    function("rpad", &[Shown, Int, Shown], |call| pad(call, false)),
    function("repeat", &[Text, Int], |call| Ok(repeat(call.arg(0)?, call.arg(1)?))),
    function("space", &[Int], |call| Ok(repeat(Value::literal(" "), call.arg(0)?))),
    function("initcap", &[Str], |call| call.kernel(Utf8, initcap)),
    function("levenshtein", &[Str, Str], |call| {
        call.kernel(Int32, |batch| {
            let (a, b) = (batch.texts(0)?, batch.texts(1)?);
            let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
            batch.to_numbers(|row| Some(strsim::generic_levenshtein(&units(a.at(row)?), &units(b.at(row)?)) as i32))
        })
    }),
    function("elt", &[Scalar, Shown], elt).repeating(),
    function("field", &[Scalar, Scalar], field).repeating(),
    function("cast varchar", &[Shown, Int], |call| {
        call.kernel(Utf8, |batch| {
            let (texts, lengths) = (batch.texts(0)?, batch.numbers::<i32>(1)?);
            batch.write_texts(|row, out| {
                out.extend(texts.at(row)?.chars().take(lengths.at(row)? as usize));
                Some(())
            })
        })
    }),
    function("cast char", &[Any, Any], |_| {
        plan_err!("CAST AS CHAR(n), which pads with blanks, is not supported; cast to STRING or VARCHAR(n)")
    }),
];

fn byte_length(call: &Call) -> Result<Value> {
    call.kernel(Int32, |batch| Ok(arrow::compute::kernels::length::length(batch.arg(0)?)?))
}

fn concat_ws(call: &Call) -> Result<Value> {
    let args = call.args.iter().map(|arg| match &arg.ty {
        Utf8 | Null => arg.clone().cast(&Utf8),
        List(element) if *element.data_type() == Utf8 => Ok(arg.clone()),
        _ => call.unsupported_types(),
    });
    Ok(kernel("concat_ws", Utf8, args.collect::<Result<Vec<_>>>()?, |batch| {
        let separators = batch.texts(0)?;
        let parts = batch.all(Collections::read)?;
        batch.write_texts(|row, out| {
            let separator = separators.at(row)?;
            let present = parts.iter().skip(1).filter_map(|part| Some((part.values.as_string::<i32>(), part.at(row)?)));
            for (n, (texts, range)) in present.enumerate() {
                out.push_str(if n > 0 { separator } else { "" });
                for (n, at) in range.enumerate() {
                    out.push_str(if n > 0 { separator } else { "" });
                    // A NULL argument is skipped, but a NULL inside an array is spelt out.
                    out.push_str(if arrow::array::Array::is_null(texts, at) { "null" } else { texts.value(at) });
                }
            }
            Some(())
        })
    }))
}

/// Positions count from 1, or from the end if negative.
fn span(length: usize, start: i32, count: i32) -> Range<usize> {
    let distance = start.unsigned_abs() as usize;
    let from = match start {
        _ if count <= 0 || distance > length => return 0..0,
        ..0 => length - distance,
        _ => distance.saturating_sub(1),
    };
    from..length.min(from + count as usize)
}

fn substr(call: &Call) -> Result<Value> {
    let (mut text, start, count) = (call.arg(0)?, call.arg(1)?, call.arg_or(2, i32::MAX));
    // The day or month of a timestamp needs no clock.
    if matches!(text.ty, Timestamp(..))
        && let (Some(start @ 0..), Some(count)) = (start.constant_integer()?, count.constant_integer()?)
        && start.max(1) + count <= 11
    {
        text = text.cast(&Date32)?;
    }
    let ty = match text.ty {
        Boolean => return call.unsupported_types(),
        Binary => Binary,
        _ => Utf8,
    };
    Ok(kernel("substr", ty.clone(), [text.cast(&ty)?, start, count], |batch| {
        let (starts, counts) = (batch.numbers::<i32>(1)?, batch.numbers::<i32>(2)?);
        let span = |row, length| Some(span(length, starts.at(row)?, counts.at(row)?));
        if *batch.returns == Binary {
            let bytes = batch.bytes(0)?;
            return batch.to_bytes(|row| bytes.at(row).and_then(|bytes| bytes.get(span(row, bytes.len())?)));
        }
        let texts = batch.texts(0)?;
        batch.write_texts(|row, out| {
            let text = texts.at(row)?;
            if text.is_ascii() {
                out.push_str(text.get(span(row, text.len())?)?);
            } else {
                let span = span(row, text.encode_utf16().count())?;
                out.extend(from_utf16(text.encode_utf16().take(span.end).skip(span.start)));
            }
            Some(())
        })
    }))
}

/// Occurrences may overlap, and counting from the right drops only the mark's first letter.
fn substring_index<'a>(text: &'a str, mark: &str, count: i32) -> &'a str {
    let starts = text.char_indices().filter(|(at, _)| text.get(*at..).is_some_and(|rest| rest.starts_with(mark)));
    let skipped = (count.unsigned_abs() as usize).saturating_sub(1);
    let part = match count {
        0 => Some(""),
        1.. => { starts }.nth(skipped).and_then(|(at, _)| text.get(..at)),
        _ => starts.rev().nth(skipped).and_then(|(at, first)| text.get(at + first.len_utf8()..)),
    };
    part.unwrap_or(text)
}

/// The arguments are what to find, where, and from which position.
fn locate(args: [Value; 3]) -> Value {
    let find = |wanted: &str, text: &str, start: i32| {
        let skipped = usize::try_from(start).ok()?.checked_sub(1)?;
        if wanted.is_empty() {
            return (skipped <= text.len()).then_some(0);
        }
        let mut units = 0;
        let (from, _) = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units - letter.len_utf16() >= skipped
        })?;
        let at = from + text.get(from..)?.find(wanted)?;
        Some(text.get(..at)?.chars().count() as i32)
    };
    kernel("locate", Int32, args, move |batch| {
        let (wanted, texts, starts) = (batch.texts(0)?, batch.texts(1)?, batch.numbers::<i32>(2)?);
        batch.to_numbers(|row| {
            let found = find(wanted.at(row)?, texts.at(row)?, starts.at(row).unwrap_or(0));
            Some(found.map_or(0, |at| at + 1))
        })
    })
}

fn bounded(batch: &Batch, length: usize) -> Option<usize> {
    match length {
        ..=MAX_LENGTH => Some(length),
        _ => batch.refuse(format!("a string of {length} characters is over the limit of {MAX_LENGTH}")),
    }
}

fn pad(call: &Call, on_the_left: bool) -> Result<Value> {
    call.kernel(Utf8, move |batch| {
        let (texts, lengths, fillers) = (batch.texts(0)?, batch.numbers::<i32>(1)?, batch.texts(2)?);
        batch.write_texts(|row, out| {
            let text = texts.at(row)?.encode_utf16();
            let filler = fillers.at(row).filter(|filler| !filler.is_empty())?.encode_utf16().cycle();
            let length = usize::try_from(lengths.at(row)?).map_err(|_| "cannot pad to a negative length");
            let length = bounded(batch, batch.or_refuse(length)?)?;
            let before = if on_the_left { length.saturating_sub(text.clone().count()) } else { 0 };
            out.extend(from_utf16(filler.clone().take(before).chain(text).chain(filler).take(length)));
            Some(())
        })
    })
}

fn repeat(text: Value, times: Value) -> Value {
    kernel("repeat", Utf8, [text, times], |batch| {
        let (texts, times) = (batch.texts(0)?, batch.numbers::<i32>(1)?);
        batch.to_texts(|row| {
            let (text, times) = (texts.at(row)?, times.at(row)?.max(0) as usize);
            bounded(batch, text.len() * times).map(|_| text.repeat(times))
        })
    })
}

/// Only white space starts a new word.
fn initcap(batch: &Batch) -> Result<ArrayRef> {
    let texts = batch.texts(0)?;
    let is_space = |c: char| c.is_whitespace() && !"\u{85}\u{a0}\u{2007}\u{202f}".contains(c);
    batch.write_texts(|row, out| {
        let mut starts_word = true;
        for letter in texts.at(row)?.to_lowercase().chars() {
            let mut capital = letter.to_uppercase();
            let has_capital = starts_word && capital.len() == 1;
            out.push(capital.next().filter(|_| has_capital).unwrap_or(letter));
            starts_word = is_space(letter);
        }
        Some(())
    })
}

/// NULL if a letter outside A to Z comes before the code is complete.
fn soundex(text: &str) -> Option<String> {
    let digit = |letter: char| "01230120022455012623010202".chars().nth((letter as usize).checked_sub(65)?);
    let upper = text.to_uppercase();
    let mut letters = upper.chars().filter(|letter| letter.is_alphabetic());
    let Some(first) = letters.next() else {
        return Some(String::new());
    };
    let (mut code, mut last) = (String::from(first), digit(first)?);
    for letter in letters.filter(|letter| !matches!(letter, 'H' | 'W')) {
        if code.len() == 4 {
            break;
        }
        let digit = digit(letter)?;
        code.extend((digit != '0' && digit != last).then_some(digit));
        last = digit;
    }
    Some(format!("{code:0<4}"))
}

fn elt(call: &Call) -> Result<Value> {
    let choices = call.args.iter().skip(1).cloned();
    let args = choices.chain([Value::null(&Utf8)?, call.arg(0)?.cast(&Int32)?]);
    Ok(kernel("elt", Utf8, args, |batch| {
        let null = batch.args.len() - 2;
        let positions = batch.numbers::<i32>(null + 1)?;
        let choice = |row| usize::try_from(positions.at(row)?).ok()?.checked_sub(1);
        let places = (0..batch.rows).map(|row| (choice(row).unwrap_or(null).min(null), row));
        nested::gather(batch.args.get(..=null).unwrap_or_default(), places)
    }))
}

/// Nothing is converted: a value of another type never matches.
fn field(call: &Call) -> Result<Value> {
    let (wanted, mut branches) = (call.arg(0)?, Vec::new());
    for (arg, n) in call.args.iter().zip(0..).skip(1) {
        if std::mem::discriminant(&arg.ty) == std::mem::discriminant(&wanted.ty) {
            let equal = datafusion::logical_expr::Operator::Eq;
            branches.extend([super::comparison::compare(equal, wanted.clone(), arg.clone())?, n.into()]);
        }
    }
    branches.push(0.into());
    super::conditional::when(branches)
}
