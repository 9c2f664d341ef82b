use std::collections::BTreeSet;

use super::{Definition, partition_values};

/// Numbers go by value, so that month=10 is newer than month=9.
fn age(path: &str) -> Option<(Option<i64>, String)> {
    partition_values(path).into_iter().next()?.map(|text| (text.parse().ok(), text))
}

impl Definition {
    /// Those of the partitions that `retain` lets go. The default partition has no age, and stays.
    pub fn expired<'a>(&self, paths: impl Iterator<Item = &'a str> + Clone) -> BTreeSet<String> {
        let Some(retain) = self.retain else { return BTreeSet::new() };
        // A date that has yet to come, such as 9999-12-31, must not push real ones out.
        let tomorrow = chrono::Utc::now().date_naive() + chrono::Days::new(1);
        let is_future = |text: &str| {
            [text, &format!("{text}-01")]
                .iter()
                .any(|day| day.parse().is_ok_and(|day: chrono::NaiveDate| day > tomorrow))
        };
        let oldest = paths
            .clone()
            .filter_map(age)
            .filter(|(_, text)| !is_future(text))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .nth_back(retain.get() - 1);
        paths.filter(|path| age(path).is_some_and(|age| Some(age) < oldest)).map(str::to_owned).collect()
    }

    /// Those of the partitions that `retain` would keep if `newest` were the newest.
    pub fn retained_with<'a>(&self, newest: &str, paths: impl Iterator<Item = &'a str> + Clone) -> BTreeSet<String> {
        let limit = age(newest);
        let earlier = paths.filter(|path| self.retain.is_some() && age(path) <= limit);
        let expired = self.expired(earlier.clone());
        earlier.filter(|path| !expired.contains(*path)).map(str::to_owned).collect()
    }
}
