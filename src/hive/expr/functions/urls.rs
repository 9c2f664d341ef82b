//! `parse_url`.

use arrow::datatypes::DataType::*;

use crate::hive::expr::compiled::Pattern;
use crate::hive::expr::function::{Function, Param::*, function};
use crate::hive::expr::java::regex::JavaRegex;
use crate::hive::expr::java::url::Url;

pub const FUNCTIONS: &[Function] = &[function("parse_url", &[Text, Text, Text], |call| {
    // Hive puts the key into a regular expression as it is.
    let key = Pattern::new(&call.args, 2, |key| JavaRegex::compile(&format!("(&|^){key}=([^&]*)")))?;
    call.kernel(Utf8, move |batch| {
        let (urls, names) = (batch.texts(0)?, batch.texts(1)?);
        if batch.args.len() == 2 {
            return batch.to_texts(|row| part(Url::parse(urls.at(row)?)?, names.at(row)?));
        }
        let mut keys = key.read(batch)?;
        batch.to_texts(|row| {
            names.at(row).filter(|name| *name == "QUERY")?;
            let (query, key) = (Url::parse(urls.at(row)?)?.query?, keys.at(row)?);
            batch.or_refuse(key.is_found_in(query))?.then(|| batch.or_refuse(key.extract(query, 2)))??
        })
    })
})
.requiring(2)];

fn part<'a>(url: Url<'a>, name: &str) -> Option<&'a str> {
    match name {
        "PROTOCOL" => Some(url.protocol),
        "AUTHORITY" => url.authority,
        "USERINFO" => url.user_info,
        "HOST" => Some(url.host),
        "FILE" => Some(url.file),
        "PATH" => Some(url.path),
        "QUERY" => url.query,
        "REF" => url.fragment,
        _ => None,
    }
}
