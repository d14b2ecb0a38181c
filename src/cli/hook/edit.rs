//! Claude Code's `Edit` and Gemini's `replace`, applied in memory.

use super::event::Agent;

pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub everywhere: bool,
}

impl Replacement<'_> {
    /// What the tool makes of `text`, whose lines end in LF. None if it would refuse, or match loosely.
    pub fn apply(&self, text: Option<&str>, agent: Agent) -> Option<String> {
        let is_gemini = agent == Agent::Gemini;
        let [mut old, new] =
            [self.old, self.new].map(|part| if is_gemini { part.replace("\r\n", "\n") } else { part.into() });
        if old.is_empty() {
            return text.is_none_or(|text| !is_gemini && text.trim().is_empty()).then_some(new);
        }
        let text = text?;
        match text.matches(&old).take(2).count() {
            1 => {}
            2 if self.everywhere => {}
            _ => return None,
        }
        // Claude Code takes the line break with what it deletes.
        if !is_gemini && new.is_empty() && !old.ends_with('\n') && text.contains(&format!("{old}\n")) {
            old.push('\n');
        }
        Some(text.replace(&old, &new))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agent_edits_as_its_tool_does() {
        for (text, old, new, everywhere, by_claude, by_gemini) in [
            (Some("a\nb\n"), "a", "c", false, Some("c\nb\n"), Some("c\nb\n")),
            (Some("a\nb\n"), "a", "", false, Some("b\n"), Some("\nb\n")),
            (Some("a\nb\n"), "a\r\nb", "c", false, None, Some("c\n")),
            (Some("a a"), "a", "b", false, None, None),
            (Some("a a"), "a", "b", true, Some("b b"), Some("b b")),
            (Some("“a”"), "\"a\"", "b", false, None, None),
            (Some(""), "", "a", false, Some("a"), None),
            (Some("a"), "", "b", false, None, None),
            (None, "", "a", false, Some("a"), Some("a")),
            (None, "a", "b", false, None, None),
        ] {
            let made =
                [Agent::Claude, Agent::Gemini].map(|agent| Replacement { old, new, everywhere }.apply(text, agent));
            assert_eq!(made, [by_claude, by_gemini].map(|text| text.map(String::from)), "{old:?} in {text:?}");
        }
    }
}
