//! Collections in XML: as they are saved, and when they are wrong.

use std::io::Read;

use gridwright::Rules;

use crate::reading::assert_reads;

const COLLECTION: &str = r#"<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE SokobanLevels SYSTEM "SokobanLev.dtd" [<!ENTITY me "Zoë">]>
<SokobanLevels xmlns="urn:levels">
  <Description>By &me; & friends
    #####
  </Description>
  <LevelCollection Copyright="Zoë">
    <Level Id="Café &amp; hall" Width="5" Height="3">
      <L> ####</L>
      <!-- <L>#$$$#</L> -->
      <L>#@&#36;.#</L>
      <L><![CDATA[#####]]></L>
    </Level>
    <Level><L/><L>#@$.#</L><L></L><L> </L><L>###</L><L/></Level>
  </LevelCollection>
</SokobanLevels>
"#;

#[test]
fn a_collection_is_read_however_it_was_saved() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 6] = [
        COLLECTION.into(),
        COLLECTION.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{}", COLLECTION.replace('\n', "\r\n")).into(),
        format!("\n  {}", COLLECTION.replace('\n', "\r")).into(),
        utf16(&format!("\u{feff}{}", COLLECTION.replace("ISO-8859-1", "UTF-16"))),
        COLLECTION.split_once('\n').unwrap().1.into(),
    ];
    let rules = Rules::shipped("sokoban").unwrap();
    for (index, bytes) in saved.iter().enumerate() {
        // A pipe may hand over the first byte alone.
        let boards = rules.boards("set.slc", bytes[..1].chain(&bytes[1..])).map(|board| {
            let board = board.unwrap();
            format!("{:?} {}", board.title(), board.start().unwrap().rows().join("/"))
        });
        let expected = [r#"Some("Café & hall")  ####/#@$.#/#####"#, "None #@$.#/     /     /###  "];
        assert_eq!(Vec::from_iter(boards), expected, "{index}");
    }
}

#[test]
fn a_mistake_has_its_place_in_the_xml() {
    let cases = [
        ("<Level>\n <L>###</L>\n\n <L>@$x.</L></Level>", "5:7: `x` is not in the legend & @$."),
        ("<Level><L>#</L><L>@$x.</L></Level>", "2:21: `x` is not in the legend & @$."),
        ("<Level>\n <L>$.</L></Level>", "3:5: & @$."),
        ("<Level>\n<Row>@$.</Row></Level>", "2:1: this `Level` has no rows & @$."),
        ("<Level>\n<L>@$.</Level>", "3:7: this XML is broken"),
        ("<Level><L>@$.\n###</L></Level>", "2:11: a row is one line"),
        ("<Level><L>@<b>$</b>.</L></Level>", "2:12: a row cannot hold an element"),
        ("<Level><L>@&box;.</L></Level>", "2:12: `&box;` is unknown"),
        ("<Level><Level>", "2:8: this `Level` is inside another"),
        ("<L>@$.</L>", "2:1: this `L` is in no `Level`"),
    ];
    for (level, expected) in cases {
        let text = format!("<Set>\n{level}\n<Level><L>@$.</L></Level></Set>");
        assert_reads("sokoban", &[(&text, expected)]);
    }
    let files = [
        ("<Set><Level><L>@$.</L></Level>\n<Level><L>@$.</L>\n", "@$. & 2:18: the file ends before"),
        ("<?xml version='1.0'?>\n<Set/>", "1:1: this XML has no `Level`"),
        ("<Level one>\n#@$.#", "#@$.#"),
    ];
    assert_reads("sokoban", &files);
    assert_reads("lights-out", &[("<?xml version='1.0'?>\n<L>101</L>", "1:1: this file is XML")]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let endless = "<?xml version='1.0'?>".as_bytes().chain(std::io::repeat(b' '));
    let error = Rules::shipped("sokoban").unwrap().boards("set.slc", endless).next().unwrap();
    assert!(error.unwrap_err().to_string().contains("at most 64 MB"));
}
