//! SET and `${...}`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::refusal::{Offset, Refusal, Result};
use crate::project::Zone;
use crate::warehouse::DEFAULT_PARTITION;

/// Gives the value of `${name}` when the script has not set one.
pub type Variables = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// Variables may hold variables. Hive stops at the same depth.
const MAX_NESTING: usize = 40;
const MAX_VALUE_BYTES: usize = 16 << 20;

/// Settings that would change answers, and the only value that each may have.
const FIXED: [(&str, &str); 6] = [
    ("hive.exec.default.partition.name", DEFAULT_PARTITION),
    ("hive.default.nulls.last", "false"),
    ("hive.compat", "0.12"),
    ("hive.lazysimple.extended_boolean_literal", "false"),
    ("parquet.column.index.access", "false"),
    ("hive.test.currenttimestamp", ""),
];

#[derive(Clone)]
pub struct Settings {
    given: Variables,
    unset_is_error: bool,
    zone: Zone,
    /// By full name, such as `hivevar:dt`.
    values: BTreeMap<String, String>,
}

fn qualified(name: &str, namespace: &str) -> String {
    let has_namespace = ["hivevar:", "hiveconf:", "system:", "env:"].iter().any(|prefix| name.starts_with(prefix));
    if has_namespace { name.to_owned() } else { format!("{namespace}:{name}") }
}

impl Settings {
    pub fn new(given: Variables, unset_is_error: bool, zone: Zone) -> Self {
        Self { given, unset_is_error, zone, values: BTreeMap::new() }
    }

    /// Any key is taken, since most tune a cluster that is not here.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let name = qualified(key, "hiveconf");
        let setting = name.strip_prefix("hiveconf:").unwrap_or_default();
        let other_zone = setting == "hive.local.time.zone"
            && !value.eq_ignore_ascii_case("local")
            && !value.parse().is_ok_and(|zone| self.zone.same_clock(zone));
        if other_zone {
            return Err(Refusal::new(format!("the time zone is the warehouse's, {}", self.zone)));
        }
        if name.starts_with("env:")
            || FIXED.iter().any(|(key, only)| *key == setting && !value.eq_ignore_ascii_case(only))
        {
            return Err(Refusal::new(format!("changing {key} is not supported")));
        }
        self.values.insert(name, value.to_owned());
        Ok(())
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.lookup(&qualified(key, "hiveconf"))
    }

    pub fn all(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|(name, value)| format!("{}={value}", name.trim_start_matches("hiveconf:")))
    }

    pub fn reset(&mut self, keys: &str) {
        let is_reset = |key| keys.is_empty() || keys.split_whitespace().any(|named| named == key);
        let reset: Vec<String> =
            self.values.keys().filter(|name| name.strip_prefix("hiveconf:").is_some_and(is_reset)).cloned().collect();
        self.values.retain(|name, _| !reset.contains(name));
    }

    fn lookup(&self, name: &str) -> Option<String> {
        self.values.get(name).cloned().or_else(|| match name.split_once(':')? {
            ("hivevar", name) => (self.given)(name),
            ("env", name) => std::env::var(name).ok(),
            ("system", "user.name") => std::env::var("USER").ok(),
            _ => None,
        })
    }

    /// Each `${...}` of the text that has a value, with that value.
    pub fn substitutions(&self, text: &str) -> Result<Vec<(Range<Offset>, String)>> {
        if self.flag("hive.variable.substitute", true) { self.substitutions_at(text, 0) } else { Ok(Vec::new()) }
    }

    fn substitutions_at(&self, text: &str, nesting: usize) -> Result<Vec<(Range<Offset>, String)>> {
        let (mut found, mut from, mut bytes) = (Vec::new(), 0, 0);
        while let Some(start) = text[from..].find("${").map(|start| from + start) {
            from = start + 2;
            let Some(end) = closing_brace(&text[from..]).map(|length| from + length) else { continue };
            let placed = |refusal| Refusal { at: Some(start), ..refusal };
            let name = self.expand(&text[from..end], nesting + 1).map_err(placed)?;
            match self.lookup(&qualified(&name, "hivevar")) {
                Some(value) => {
                    let value = self.expand(&value, nesting + 1).map_err(placed)?;
                    bytes += value.len();
                    found.push((start..end + 1, value));
                }
                None if self.unset_is_error => return Err(placed(unset(&name))),
                None => log::warn!("${{{name}}} is not set, so it stays as it is written"),
            }
            from = end + 1;
            if bytes > MAX_VALUE_BYTES {
                return Err(placed(Refusal::new("the variables expand to over 16 MB")));
            }
        }
        Ok(found)
    }

    fn expand(&self, text: &str, nesting: usize) -> Result<String> {
        if nesting > MAX_NESTING {
            return Err(Refusal::new(format!("variables refer to each other more than {MAX_NESTING} deep")));
        }
        let mut expanded = text.to_owned();
        for (range, value) in self.substitutions_at(text, nesting)?.into_iter().rev() {
            expanded.replace_range(range, &value);
        }
        Ok(expanded)
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        match self.get(key).map(|value| value.to_lowercase()).as_deref() {
            Some("true") => true,
            Some("false") => false,
            _ => default,
        }
    }

    pub fn groups_by_position(&self) -> bool {
        self.flag("hive.groupby.position.alias", false) || self.flag("hive.groupby.orderby.position.alias", false)
    }

    pub fn orders_by_position(&self) -> bool {
        self.flag("hive.orderby.position.alias", true) || self.flag("hive.groupby.orderby.position.alias", false)
    }

    pub fn backticks_are_patterns(&self) -> bool {
        self.get("hive.support.quoted.identifiers").is_some_and(|value| value.eq_ignore_ascii_case("none"))
    }
}

/// Where the reference ends whose name `text` starts with. A name has no spaces, and may hold references.
fn closing_brace(text: &str) -> Option<usize> {
    const MAX_NAME_BYTES: usize = 1024;
    let mut open = 1;
    let end = text.bytes().take(MAX_NAME_BYTES).take_while(|byte| !byte.is_ascii_whitespace()).position(|byte| {
        open += i32::from(byte == b'{') - i32::from(byte == b'}');
        open == 0
    });
    end.filter(|end| *end > 0)
}

pub fn unset(name: &str) -> Refusal {
    Refusal::new(format!("the variable ${{{name}}} is not set")).hint(match name.split_once(':') {
        Some(("env", name)) => format!("export {name} first"),
        Some(("hiveconf", name)) => format!("pass --hiveconf {name}=VALUE"),
        _ => format!(
            "pass --hivevar {}=VALUE, or give it in the project's [variables]",
            name.trim_start_matches("hivevar:")
        ),
    })
}
