//! The parts of a URL as `java.net.URL` cuts them. Nothing is decoded or normalised.

const PROTOCOLS: [&str; 7] = ["http", "https", "ftp", "file", "mailto", "netdoc", "jar"];

#[derive(Default)]
pub struct Url<'a> {
    pub protocol: &'static str,
    pub authority: Option<&'a str>,
    pub user_info: Option<&'a str>,
    pub host: &'a str,
    /// The path and the query.
    pub file: &'a str,
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub fragment: Option<&'a str>,
}

fn cut(text: &str, at: char) -> (&str, Option<&str>) {
    text.split_once(at).map_or((text, None), |(before, after)| (before, Some(after)))
}

impl<'a> Url<'a> {
    /// `None` where Java finds the URL malformed, which includes every protocol that it cannot fetch.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (mut scheme, mut rest) = super::trim(text).split_once(':')?;
        if scheme.eq_ignore_ascii_case("url") {
            (scheme, rest) = rest.split_once(':')?;
        }
        let protocol = PROTOCOLS.into_iter().find(|known| known.eq_ignore_ascii_case(scheme))?;
        let (rest, fragment) = cut(rest, '#');
        let mut url = Self { protocol, fragment, file: rest, ..Self::default() };
        match protocol {
            "mailto" if super::trim(rest).is_empty() => return None,
            "mailto" => url.fragment = None,
            "jar" if !rest.contains("!/") => return None,
            _ => {
                if let Some(after) = rest.strip_prefix("//").filter(|after| !after.starts_with("//")) {
                    let (authority, file) = after.split_at(after.find(['/', '?']).unwrap_or(after.len()));
                    url.set_authority(authority)?;
                    url.file = file;
                }
            }
        }
        (url.path, url.query) = cut(url.file, '?');
        Some(url)
    }

    fn set_authority(&mut self, authority: &'a str) -> Option<()> {
        self.authority = Some(authority);
        let server = match authority.split_once('@') {
            Some((_, server)) if server.contains('@') => "",
            Some((user_info, server)) => {
                self.user_info = Some(user_info);
                server
            }
            None => authority,
        };
        let port;
        if let Some(inside) = server.strip_prefix('[') {
            let (address, after) = inside.split_once(']')?;
            cut(address, '%').0.parse::<std::net::Ipv6Addr>().ok()?;
            self.host = server.strip_suffix(after)?;
            port = if after.is_empty() { None } else { Some(after.strip_prefix(':')?) };
        } else {
            (self.host, port) = cut(server, ':');
        }
        match port {
            None | Some("") => Some(()),
            Some(port) => (port.parse::<i32>().ok()? >= -1).then_some(()),
        }
    }
}
