use crate::error::{Error, Result};

/// Replaces `${NAME}` and `${NAME:-default}` with values from the environment.
pub fn expand_environment(text: &str) -> Result<String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        let Some((reference, after)) = after.split_once('}') else { break };
        let (name, default) = match reference.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (reference, None),
        };
        let value = std::env::var(name).ok().filter(|value| !value.is_empty() || default.is_none());
        let value = value.as_deref().or(default).ok_or_else(|| {
            Error::usage(format!("the environment variable {name} is not set"))
                .hint(format!("run `export {name}=...` first; under cron, set it in the crontab"))
        })?;
        expanded.push_str(before);
        expanded.push_str(value);
        rest = after;
    }
    Ok(expanded + rest)
}
