use std::collections::BTreeSet;

use super::{Definition, partition_values};

impl Definition {
    /// Those of the partitions that `retain` lets go. The default partition has no age, and stays.
    pub fn expired<'a>(&self, paths: impl Iterator<Item = &'a str> + Clone) -> BTreeSet<String> {
        let Some(retain) = self.retain else { return BTreeSet::new() };
        // Numbers go by value, so that month=10 is newer than month=9.
        let age = |path: &str| partition_values(path).into_iter().next()?.map(|text| (text.parse::<i64>().ok(), text));
        let oldest = paths.clone().filter_map(age).collect::<BTreeSet<_>>().into_iter().nth_back(retain.get() - 1);
        paths.filter(|path| age(path).is_some_and(|age| Some(age) < oldest)).map(str::to_owned).collect()
    }
}
