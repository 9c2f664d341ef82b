//! Rewrites a Java regular expression in Rust's syntax, keeping Java's meaning.

use std::fmt::Write;

use super::Cursor;

const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const MAX_DEPTH: usize = 50;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    dot_all: bool,
    multiline: bool,
}

/// One letter, or a set of them in Rust's syntax.
enum Atom {
    Letter(char),
    Set(String),
}

type Parsed<T> = Result<T, String>;

/// Java's `$` also matches before a last line break. That needs a slow look-ahead, which is
/// only written when `before_line_break` is set.
pub fn translate(pattern: &str, before_line_break: bool) -> Parsed<String> {
    let pattern = without_quotations(pattern);
    let mut translator = Translator {
        cursor: Cursor::new(&pattern),
        flags: Flags::default(),
        outer_flags: Vec::new(),
        out: String::new(),
        end: match before_line_break {
            true => r"(?=(?:\r\n|(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}])?\z)".to_string(),
            false => r"\z".to_owned(),
        },
    };
    while let Some(letter) = translator.cursor.letter() {
        translator.step(letter)?;
    }
    Ok(translator.out)
}

/// Replaces `\Q...\E` with escapes of its letters.
fn without_quotations(pattern: &str) -> String {
    let (mut cursor, mut out) = (Cursor::new(pattern), String::new());
    while let Some(letter) = cursor.letter() {
        if letter == '\\' && cursor.eat("Q") {
            while let Some(quoted) = (!cursor.eat("\\E")).then(|| cursor.letter()).flatten() {
                out.push_str(&code(quoted));
            }
        } else {
            out.push(letter);
            out.extend((letter == '\\').then(|| cursor.letter()).flatten());
        }
    }
    out
}

fn code(letter: char) -> String {
    format!("\\x{{{:x}}}", u32::from(letter))
}

struct Translator<'a> {
    cursor: Cursor<'a>,
    flags: Flags,
    outer_flags: Vec<Flags>,
    out: String,
    end: String,
}

impl Translator<'_> {
    fn step(&mut self, letter: char) -> Parsed<()> {
        let text = match letter {
            '(' => self.group()?,
            ')' => {
                self.flags = self.outer_flags.pop().ok_or("a ) has no (")?;
                ")".into()
            }
            '[' => self.class(0)?,
            '.' if self.flags.dot_all => "(?s:.)".into(),
            '.' => format!("[^{LINE_ENDS}]"),
            '^' if self.flags.multiline => format!(r"(?:(?:\A|(?<=[{LINE_ENDS}]))(?!\z)(?!(?<=\r)\n))"),
            '$' if self.flags.multiline => format!(r"(?:(?=[{LINE_ENDS}]|\z)(?!(?<=\r)\n))"),
            '^' => r"\A".into(),
            '$' => self.end.clone(),
            '|' | '*' | '+' | '?' => letter.into(),
            '{' => {
                let bounds = self.cursor.take_while(|c| c.is_ascii_digit() || c == ',');
                if !bounds.starts_with(|c: char| c.is_ascii_digit()) || !self.cursor.eat("}") {
                    return Err("a { starts no repetition; write \\\\{ for the bracket".into());
                }
                format!("{{{bounds}}}")
            }
            '\\' => match self.anchor() {
                Some(anchor) => anchor,
                None => {
                    let atom = self.escape()?;
                    format!("[{}]", self.members(atom))
                }
            },
            _ => format!("[{}]", self.members(Atom::Letter(letter))),
        };
        self.out.push_str(&text);
        Ok(())
    }

    fn group(&mut self) -> Parsed<String> {
        if self.outer_flags.len() >= MAX_DEPTH {
            return Err(format!("groups are nested more than {MAX_DEPTH} deep"));
        }
        self.outer_flags.push(self.flags);
        if !self.cursor.eat("?") {
            return Ok("(".into());
        }
        if let Some(kind) = ["=", "!", "<=", "<!", ">"].iter().find(|kind| self.cursor.eat(kind)) {
            return Ok(format!("(?{kind}"));
        }
        if self.cursor.eat("<") {
            let name = self.cursor.take_while(|c| c.is_ascii_alphanumeric());
            self.cursor.expect(">").ok_or("a group's name is not closed")?;
            return Ok(format!("(?P<{name}>"));
        }
        let mut on = true;
        loop {
            match self.cursor.letter().ok_or("a ( is not closed")? {
                'i' => self.flags.ignore_case = on,
                's' => self.flags.dot_all = on,
                'm' => self.flags.multiline = on,
                '-' => on = false,
                ':' => return Ok("(?:".into()),
                ')' => {
                    self.outer_flags.pop();
                    return Ok(String::new());
                }
                flag => return Err(format!("the flag (?{flag}) is not supported")),
            }
        }
    }

    /// An escape that matches a position or an earlier group.
    fn anchor(&mut self) -> Option<String> {
        let anchor = match self.cursor.peek()? {
            letter @ ('b' | 'B' | 'A' | 'z') => format!("\\{letter}"),
            group @ '1'..='9' => format!("(?:\\{group})"),
            'Z' => self.end.clone(),
            'R' => format!(r"(?:\r\n|[{LINE_ENDS}\x0b\x0c])"),
            _ => return None,
        };
        self.cursor.letter();
        Some(anchor)
    }

    fn escape(&mut self) -> Parsed<Atom> {
        let letter = self.cursor.letter().ok_or("it ends in a backslash")?;
        let set = |members: &str| {
            let not = if letter.is_ascii_uppercase() { "^" } else { "" };
            Ok(Atom::Set(format!("[{not}{members}]")))
        };
        let unsupported = || format!("the escape \\{letter} is not supported in this form");
        let numbered = |digits: Option<&str>, radix| {
            let code = digits.and_then(|digits| u32::from_str_radix(digits, radix).ok());
            code.and_then(char::from_u32).map(Atom::Letter).ok_or_else(unsupported)
        };
        match letter {
            'd' | 'D' => set("0-9"),
            'w' | 'W' => set("0-9A-Za-z_"),
            's' | 'S' => set(r"\x20\x09-\x0d"),
            'h' | 'H' => set(r"\x09\x{180e}\p{Zs}"),
            'v' | 'V' => set(&format!(r"{LINE_ENDS}\x0b\x0c")),
            'p' | 'P' => set(&self.property()?),
            't' => Ok(Atom::Letter('\t')),
            'n' => Ok(Atom::Letter('\n')),
            'r' => Ok(Atom::Letter('\r')),
            'f' => Ok(Atom::Letter('\x0c')),
            'a' => Ok(Atom::Letter('\x07')),
            'e' => Ok(Atom::Letter('\x1b')),
            'u' => numbered(self.cursor.take(4), 16),
            'x' if self.cursor.eat("{") => numbered(self.braced(), 16),
            'x' => numbered(self.cursor.take(2), 16),
            '0' => {
                let most = if self.cursor.peek() <= Some('3') { 3 } else { 2 };
                let digits = self.cursor.rest().chars().take(most);
                let length = digits.take_while(|digit| digit.is_digit(8)).count();
                numbered(self.cursor.take(length), 8)
            }
            _ if letter.is_ascii_alphanumeric() => Err(unsupported()),
            _ => Ok(Atom::Letter(letter)),
        }
    }

    fn braced(&mut self) -> Option<&str> {
        let inside = self.cursor.take_while(|c| c != '}');
        self.cursor.expect("}").map(|()| inside)
    }

    fn property(&mut self) -> Parsed<String> {
        let name = if self.cursor.eat("{") { self.braced() } else { self.cursor.take(1) };
        let name = name.ok_or("a \\p has no name")?;
        let posix = "Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space";
        let scripts = ["Han", "Latin", "Greek", "Cyrillic", "Hiragana", "Katakana", "Hangul"];
        let short = name.strip_prefix("Is").unwrap_or(name);
        if posix.split(' ').any(|class| class == name) {
            Ok(format!("[:{}:]", name.to_lowercase()))
        } else if short.len() <= 2 || (short != name && scripts.contains(&short)) {
            Ok(format!("\\p{{{short}}}"))
        } else if name == "InCJKUnifiedIdeographs" {
            Ok(r"\x{4e00}-\x{9fff}".into())
        } else {
            Err(format!("the class \\p{{{name}}} is not supported"))
        }
    }

    /// What follows a `[`.
    fn class(&mut self, depth: usize) -> Parsed<String> {
        let negated = self.cursor.eat("^");
        let mut members = String::new();
        loop {
            let atom = match self.cursor.letter().ok_or("a [ is not closed")? {
                ']' if !members.is_empty() => break,
                // Java 8 applies the ^ to the first part only.
                '[' if negated || depth >= MAX_DEPTH => {
                    return Err("a [ inside [^...] is not supported; write \\\\[ for the bracket".into());
                }
                '[' => Atom::Set(self.class(depth + 1)?),
                '&' if self.cursor.eat("&") => Atom::Set("&&".into()),
                '\\' => self.escape()?,
                letter => Atom::Letter(letter),
            };
            let mut after = self.cursor;
            let last = after.expect("-").and_then(|()| after.letter());
            match (atom, last.filter(|last| !matches!(last, ']' | '['))) {
                (Atom::Letter(first), Some(last)) => {
                    self.cursor = after;
                    let Atom::Letter(last) = (if last == '\\' { self.escape()? } else { Atom::Letter(last) }) else {
                        return Err("a range ends in a class".into());
                    };
                    members.push_str(&self.range(first, last));
                }
                (atom, _) => members.push_str(&self.members(atom)),
            }
        }
        Ok(format!("[{}{members}]", if negated { "^" } else { "" }))
    }

    fn members(&self, atom: Atom) -> String {
        match atom {
            Atom::Letter(letter) => self.range(letter, letter),
            Atom::Set(set) => set,
        }
    }

    /// Java ignores the case of ASCII letters only.
    fn range(&self, first: char, last: char) -> String {
        let mut members = format!("{}-{}", code(first), code(last));
        if self.flags.ignore_case {
            for letter in (first..=last.min('z')).filter(char::is_ascii_alphabetic) {
                let _ = write!(members, "{}", char::from(letter as u8 ^ 0x20));
            }
        }
        members
    }
}
