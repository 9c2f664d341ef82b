//! `get_json_object`, and the fields of `json_tuple`.

use arrow::datatypes::DataType::*;

use crate::hive::expr::compiled::Pattern;
use crate::hive::expr::function::{Function, Param::*, function};
use crate::hive::expr::java::json::Json;
use crate::hive::expr::print::write_joined;

pub const FUNCTIONS: &[Function] = &[
    function("get_json_object", &[Text, Text], |call| {
        let path = Pattern::new(&call.args, 1, |path| Ok(Path::read(path)))?;
        call.kernel(Utf8, move |batch| {
            let (texts, mut paths) = (batch.texts(0)?, path.read(batch)?);
            batch.write_texts(|row, out| {
                let path = paths.at(row)?.as_ref()?;
                match path.follow(&batch.or_refuse(Json::parse(texts.at(row)?))??)? {
                    Found::One(value) => value.write_bare(out),
                    Found::Many(values) => {
                        let _: () = write_joined(values, "[]", out, Json::write);
                        Some(())
                    }
                }
            })
        })
    }),
    function("json field", &[Str, Str], |call| {
        call.kernel(Utf8, |batch| {
            let (texts, keys) = (batch.texts(0)?, batch.texts(1)?);
            batch.write_texts(|row, out| {
                let json = batch.or_refuse(Json::parse(texts.at(row)?))??;
                json.get(keys.at(row)?)?.write_bare(out)
            })
        })
    }),
];

enum Step {
    Key(String),
    /// Subscripts in a row; `None` is `[*]`.
    Subscripts(Vec<Option<usize>>),
}

struct Path {
    /// Whether the root must be an array or an object. `$` takes both.
    root_is_array: Option<bool>,
    steps: Vec<Step>,
}

enum Found<'a> {
    One(&'a Json<'a>),
    /// An array that the path put together.
    Many(Vec<&'a Json<'a>>),
}

impl Path {
    /// `None` for a path that finds nothing in any document.
    fn read(path: &str) -> Option<Self> {
        let rest = path.strip_prefix('$')?;
        if rest.is_empty() {
            return Some(Self { root_is_array: None, steps: Vec::new() });
        }
        let rest = if rest.starts_with('[') { rest } else { rest.strip_prefix('.')? };
        let (is_array, mut steps) = (rest.starts_with('['), Vec::new());
        for (n, part) in rest.split('.').enumerate() {
            if n > 0 || !is_array {
                // Hive reads a key as far as these letters go, so it finds no Chinese key.
                let is_key = |c: &char| c.is_ascii_alphanumeric() || "_-: \t\n\x0b\x0c\r".contains(*c);
                let key: String = part.chars().take_while(is_key).collect();
                steps.push(Step::Key(Some(key).filter(|key| !key.is_empty())?));
            }
            let subscripts = part.split('[').skip(1).filter_map(|after| match after.split_once(']')?.0 {
                "*" => Some(None),
                digits if digits.bytes().all(|b| b.is_ascii_digit()) => digits.parse().ok().map(Some),
                _ => None,
            });
            let subscripts: Vec<_> = subscripts.collect();
            steps.extend((!subscripts.is_empty()).then_some(Step::Subscripts(subscripts)));
        }
        Some(Self { root_is_array: Some(is_array), steps })
    }

    fn follow<'a>(&self, root: &'a Json<'a>) -> Option<Found<'a>> {
        match (root, self.root_is_array) {
            (Json::Array(_), None | Some(true)) | (Json::Object(_), None | Some(false)) => {}
            _ => return None,
        }
        self.steps.iter().try_fold(Found::One(root), |found, step| match step {
            Step::Key(key) => found.member(key),
            Step::Subscripts(subscripts) => found.subscripted(subscripts),
        })
    }
}

impl<'a> Found<'a> {
    fn elements(self) -> Vec<&'a Json<'a>> {
        match self {
            Self::One(Json::Array(elements)) => elements.iter().collect(),
            Self::One(_) => Vec::new(),
            Self::Many(elements) => elements,
        }
    }

    /// In an array, the members of all its objects, with arrays among them flattened.
    fn member(self, key: &str) -> Option<Self> {
        if let Self::One(object @ Json::Object(_)) = self {
            return object.get(key).map(Self::One);
        }
        let members = self.elements().into_iter().filter_map(|element| element.get(key));
        let members = members.flat_map(|member| match member {
            Json::Null => &[],
            Json::Array(elements) => elements.as_slice(),
            _ => std::slice::from_ref(member),
        });
        let members: Vec<_> = members.collect();
        (!members.is_empty()).then_some(Self::Many(members))
    }

    fn subscripted(self, subscripts: &[Option<usize>]) -> Option<Self> {
        let (mut arrays, mut chosen) = (vec![self.elements()], Vec::new());
        for subscript in subscripts {
            let (skipped, taken) = subscript.map_or((0, usize::MAX), |n| (n, 1));
            chosen = arrays.into_iter().flat_map(|array| array.into_iter().skip(skipped).take(taken)).collect();
            arrays = chosen.iter().map(|value| Self::One(value).elements()).collect();
        }
        match chosen[..] {
            [] => None,
            [only] => Some(Self::One(only)),
            _ => Some(Self::Many(chosen)),
        }
    }
}
