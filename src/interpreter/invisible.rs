//! Characters that a name can hold without showing it.

/// The ones that editors, word processors and web pages most often leave in source text.
const NAMES: [(char, &str); 14] = [
    ('\u{7F}', "delete"),
    ('\u{A0}', "no-break space"),
    ('\u{AD}', "soft hyphen"),
    ('\u{2002}', "en space"),
    ('\u{2003}', "em space"),
    ('\u{2009}', "thin space"),
    ('\u{200B}', "zero width space"),
    ('\u{200C}', "zero width non-joiner"),
    ('\u{200D}', "zero width joiner"),
    ('\u{200E}', "left-to-right mark"),
    ('\u{202F}', "narrow no-break space"),
    ('\u{2060}', "word joiner"),
    ('\u{3000}', "ideographic space"),
    ('\u{FEFF}', "byte order mark"),
];

/// Blanks and controls, the blank Braille pattern, and the code points that Unicode lets a display ignore.
pub fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || matches!(
            character,
            '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        )
        || matches!(character, '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}')
        || matches!(character, '\u{2060}'..='\u{206F}' | '\u{2800}' | '\u{3164}' | '\u{FE00}'..='\u{FE0F}')
        || matches!(character, '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E0FFF}')
}

/// A clause about the first thing in a name that cannot be seen for what it is; empty if there is none.
pub fn remark(name: &[u8]) -> String {
    let Some(chunk) = name.utf8_chunks().next() else { return String::new() };
    if let Some(character) = chunk.valid().chars().find(|&character| is_invisible(character)) {
        let known = NAMES.iter().find(|known| known.0 == character);
        let known = known.map(|(_, name)| format!(" ({name})")).unwrap_or_default();
        return format!(", which has the invisible character U+{:04X}{known} in it", character as u32);
    }
    match chunk.invalid() {
        [] => String::new(),
        [0xFE | 0xFF, ..] if name.starts_with(b"\xFF\xFE") || name.starts_with(b"\xFE\xFF") => {
            ", which starts with the byte order mark of UTF-16; save the file as UTF-8".into()
        }
        [byte, ..] => format!(", which has the byte ${byte:02X} in it that is not UTF-8"),
    }
}

/// A clause about a control character next to a name, which parts names as a space does.
pub fn remark_on_neighbour(neighbour: u8) -> Option<String> {
    let hint = match neighbour {
        b'\t'..=b'\r' | b' '.. => return None,
        0 => "; if the file is UTF-16, save it as UTF-8",
        0x1B => ", which starts a terminal's colour codes",
        _ => "",
    };
    Some(format!(", next to the control character U+{neighbour:04X}{hint}"))
}
