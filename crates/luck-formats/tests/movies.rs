//! Movies as emulators and people leave them: continued, and damaged.

use std::io::{Cursor, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use luck_formats::Rom;
use luck_formats::emulator::{Cartridge, Inputs, Movie};
use luck_lang::{Buttons, Diagnostics, System};

const FM2: &str = "version 3\nemuVersion 22020\nguid 1\nfourscore 0\nport0 1\nport1 1\nport2 0\ncomment author Ünal\n\
    |0|....T...|........||\n|0|R       |.......A||\n|5|.L......|......B.||\n|0|.L......|........||\n";
const HEADER: &str = "Platform GBA\r\nCore mGBA\r\nAuthor Ünal\r\nCycleCount 99\r\n\r\n";
const LOG: &str = "[Input]\r\nLogKey:#Tilt X|Light Sensor|Power|A|Up|#P2 A|\r\n\
    |    0,    7,..U|.|\r\n|  -12,    7,P.U|A|\r\n[/Input]\r\n";

fn inputs(start: u64, length: u64, presses: &[(i64, &str)]) -> Inputs {
    let press = |&(frame, name): &(i64, &str)| (frame..frame + 1, Buttons::named(name).unwrap());
    Inputs::new(start, length, presses.iter().map(press).collect()).unwrap()
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn bk2(header: &str, log: &str) -> Vec<u8> {
    zip(&[("SyncSettings.json", "{}"), ("Header.txt", header), ("Input Log.txt", log)])
}

fn unzip(bytes: &[u8], name: &str) -> String {
    let mut text = String::new();
    zip::ZipArchive::new(Cursor::new(bytes)).unwrap().by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

fn continued(bytes: impl Into<Vec<u8>>, system: System, inputs: &Inputs) -> Result<Vec<u8>, String> {
    let movie = Movie::read("old", bytes.into(), system).and_then(|movie| movie.with(inputs));
    movie.map_err(|error| Diagnostics::from(error).to_string())
}

#[test]
fn an_fm2_keeps_its_header_its_start_and_its_other_player() {
    let route = inputs(2, 3, &[(-1, "A"), (0, "B"), (2, "Power")]);
    let header = &FM2[..FM2.find('|').unwrap()];
    let rows = "|0|....T...|........||\n|0|R      A|.......A||\n|4|......B.|......B.||\n|0|........|........||\n\
        |2|........|........||\n";
    for old in [FM2.to_owned(), format!("\u{FEFF}{}\r\n", FM2.replace('\n', " \r\n")), FM2.trim_end().to_owned()] {
        assert_eq!(continued(old, System::Nes, &route), Ok(format!("{header}{rows}").into()));
    }
}

#[test]
fn an_fm2_is_continued_with_any_controllers_and_its_length_follows() {
    let cases = [
        (
            "fourscore 1\nlength 1\n|0|........|........|........|R.......||\n",
            "length 2\n",
            "|.......A|........|........|........||\n",
        ),
        ("port0 1\nport1 2\n|0|........|010 200 1 0 55||\n", "|010 200 1 0 55||\n", "|.......A|000 000 0 0 0||\n"),
    ];
    for (old, kept, last) in cases {
        let new = continued(format!("version 3\n{old}"), System::Nes, &inputs(1, 1, &[(0, "A")])).unwrap();
        let new = String::from_utf8(new).unwrap();
        assert!(new.contains(kept) && new.ends_with(last), "{new}");
    }
}

#[test]
fn a_bk2_follows_its_own_key_and_keeps_its_other_columns_and_files() {
    let new = continued(bk2(HEADER, LOG), System::Gba, &inputs(1, 2, &[(0, "A"), (1, "Power")])).unwrap();
    let rows = "|    0,    7,..U|.|\r\n|  -12,    7,.A.|A|\r\n|  -12,    7,P..|.|\r\n[/Input]\r\n";
    assert_eq!(unzip(&new, "Input Log.txt"), format!("{}{rows}", &LOG[..LOG.find("|  ").unwrap()]));
    assert_eq!(unzip(&new, "Header.txt"), "Platform GBA\r\nCore mGBA\r\nAuthor Ünal\r\n");
    assert_eq!(unzip(&new, "SyncSettings.json"), "{}");
}

#[test]
fn a_new_bk2_has_a_column_for_every_button_of_its_console() {
    for system in System::ALL {
        let presses: Vec<_> = (0..).zip(system.buttons().each().map(|(_, name)| name)).collect();
        let rom = Rom { name: "game".into(), bytes: Vec::new() };
        let cartridge = Cartridge { title: "Two\nPlatform lines", system, is_pal: false, rom: Some(&rom) };
        let bytes = Movie::bk2(cartridge).unwrap().with(&inputs(0, 0, &presses)).unwrap();
        assert!(unzip(&bytes, "Header.txt").contains("GameName Two Platform lines\r\n"));
        let log = unzip(&bytes, "Input Log.txt");
        let names = log.lines().nth(1).unwrap()["LogKey:".len()..].split(['#', '|']);
        let names: Vec<_> = names.filter(|name| Buttons::named(name.trim_start_matches("P1 ")).is_some()).collect();
        for ((_, name), row) in presses.iter().zip(log.lines().skip(2)) {
            let letters = row.rsplit(',').next().unwrap().replace('|', "");
            let down = names.iter().zip(letters.chars()).filter(|(_, letter)| *letter != '.');
            assert_eq!(Vec::from_iter(down.map(|(column, _)| column.trim_start_matches("P1 "))), [*name], "{log}");
        }
        assert_eq!(Movie::read("new", bytes, system).unwrap().frames(), presses.len() as u64);
    }
}

#[test]
fn new_movies_have_the_checksums_that_their_emulators_take() {
    // The sum of "abc" is that of FIPS 180.
    let rom = |header: &[u8]| Rom { name: "roms/game.nes".into(), bytes: [header, b"abc"].concat() };
    let nes = rom(b"NES\x1A\0\0\0\0\0\0\0\0\0\0\0\0");
    let bare = rom(b"");
    let route = inputs(0, 1, &[]);
    let cartridge = |rom| Cartridge { title: "", system: System::Nes, is_pal: true, rom: Some(rom) };
    let fm2 = String::from_utf8(Movie::fm2(cartridge(&nes)).unwrap().with(&route).unwrap()).unwrap();
    assert!(fm2.contains("palFlag 1\nromFilename game\nromChecksum base64:"), "{fm2}");
    let bk2 = Movie::bk2(cartridge(&bare)).unwrap();
    assert!(unzip(&bk2.with(&route).unwrap(), "Header.txt").contains("SHA1 A9993E364706816ABA3E25717850C26C9CD0D89D"));
    assert!(bk2.is_of_another(&nes) && !bk2.is_of_another(&bare));
    assert_eq!(Movie::fm2(cartridge(&bare)).unwrap_err().message.plain(), "roms/game.nes is not a NES ROM");
}

/// The sums are what `rom.gethash` gives in FCEUX 2.6.5.
#[test]
fn a_nes_rom_is_padded_as_fceux_pads_it() {
    let rom = |mapper: u8, program: u8, graphics: u8, pages: u8| {
        let mut bytes = vec![b'N', b'E', b'S', 0x1A, program, graphics, mapper << 4, mapper & 0xF0];
        bytes.resize(16, 0);
        bytes.extend((0..pages).flat_map(|page| [page; 0x2000]));
        bytes.extend(vec![0xEE; 0x2000 * usize::from(graphics)]);
        bytes
    };
    let mut with_trainer = rom(2, 3, 1, 6);
    with_trainer[6] |= 4;
    with_trainer.splice(16..16, [9; 512]);
    let cases = [
        (rom(2, 2, 1, 4), "f9b9e771e003cead1c62412762b161f2"),
        ([rom(2, 2, 1, 4), b"title".to_vec()].concat(), "f9b9e771e003cead1c62412762b161f2"),
        (rom(2, 3, 1, 6), "072d5482ec6a6b75fabbb0a1f100431b"),
        (with_trainer, "072d5482ec6a6b75fabbb0a1f100431b"),
        (rom(3, 2, 3, 4), "5aaba69630e33013bab46f84a57c3446"),
        (rom(228, 3, 1, 6), "50616c934ea0d0e66a5c45dddd6622f4"),
        (rom(2, 0, 0, 4), "09e61112dee5edcece1878df3e0b2c5e"),
    ];
    for (bytes, expected) in cases {
        let rom = Rom { name: "game.nes".into(), bytes };
        let cartridge = Cartridge { title: "", system: System::Nes, is_pal: false, rom: Some(&rom) };
        let fm2 = String::from_utf8(Movie::fm2(cartridge).unwrap().with(&inputs(0, 1, &[])).unwrap()).unwrap();
        let sum = fm2.lines().find_map(|line| line.strip_prefix("romChecksum base64:")).unwrap();
        let digits = STANDARD.decode(sum).unwrap().into_iter().map(|byte| format!("{byte:02x}"));
        assert_eq!(String::from_iter(digits), expected);
    }
}

#[test]
fn the_files_of_a_bk2_may_have_any_extension() {
    let route = inputs(1, 1, &[(0, "A")]);
    let new = continued(zip(&[("Header", HEADER), ("Input Log.log", LOG)]), System::Gba, &route).unwrap();
    assert_eq!(zip::ZipArchive::new(Cursor::new(&new)).unwrap().len(), 2);
    assert!(unzip(&new, "Input Log.txt").contains("|    0,    7,..U|.|\r\n|  -12,    7,.A.|A|"));
    let twice = zip(&[("Header.txt", HEADER), ("Input Log.txt", LOG), ("Input Log.old", LOG)]);
    assert!(continued(twice, System::Gba, &route).unwrap_err().contains("two files for `Input Log`"));
}

#[test]
fn a_damaged_movie_is_refused_with_its_place() {
    let fm2 = |from, to| (FM2.replace(from, to).into_bytes(), System::Nes);
    let log = |from, to| (bk2(HEADER, &LOG.replace(from, to)), System::Gba);
    let header = |from, to| (bk2(&HEADER.replace(from, to), LOG), System::Gba);
    let cases = [
        ((Vec::new(), System::Nes), "is not an .fm2 or a .bk2"),
        ((FM2.into(), System::Gba), "is for the NES"),
        (fm2("|5|.L......|", "|5|.L.....|"), "old:11"),
        (fm2("|5|", "|x|"), "frame 2 of this movie is damaged"),
        (fm2("|5|", "5|"), "does not start and end with `|`"),
        (fm2("B.||", "B.|"), "too few cells"),
        (fm2("port1 1\n", ""), "has no `port1`"),
        (fm2("port0 1", "port0 2"), "no pad in its first port"),
        (fm2("guid 1", "length 9"), "not as long as its header says"),
        (fm2("guid 1", "binary 1"), "in binary"),
        (fm2("|5|", "\0\0\0"), "a part of it is not text"),
        ((bk2(HEADER, LOG)[..150].to_vec(), System::Gba), "cut short"),
        ((zip(&[("Header.txt", HEADER)]), System::Gba), "has no `Input Log.txt`"),
        ((zip(&[("GreenZone", "")]), System::Gba), "TAStudio"),
        ((bk2(HEADER, LOG), System::Snes), "another console"),
        (header("mGBA", "SubGBAHawk"), "not whole frames"),
        (log("LogKey", "Key"), "no `LogKey`"),
        (log("P.U|A|", "P.|A|"), "nothing for `Up`"),
        (log("P.U|A|", "P.U|A.|"), "more columns"),
        (log("|  -12", "  -12"), "(Input Log.txt):4"),
        (log("|A|Up", "|B|Up"), "presses A, and this movie has no column"),
    ];
    for ((bytes, system), words) in cases {
        let error = continued(bytes, system, &inputs(1, 1, &[(0, "A")])).expect_err(words);
        assert!(error.contains(words), "expected `{words}` in:\n{error}");
    }
}

#[test]
fn whatever_is_accepted_after_random_damage_is_continued_into_a_sound_movie() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for round in 0..3000 {
        let mut text: Vec<_> = [FM2, LOG][round % 2].chars().collect();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            let letter = random.choice("|.,-# 0é\n".chars().collect::<Vec<_>>());
            text.splice(at..at + random.usize(0..2), letter.filter(|_| random.bool()));
        }
        let text = String::from_iter(text);
        let system = [System::Nes, System::Gba][round % 2];
        let bytes = if round % 2 == 0 { text.clone().into() } else { bk2(HEADER, &text) };
        if let Ok(new) = continued(bytes, system, &inputs(1, 6, &[(0, "A")])) {
            assert_eq!(Movie::read("new", new, system).map(|movie| movie.frames()), Ok(7), "{text}");
            accepted += 1;
        }
    }
    assert!((300..2700).contains(&accepted), "{accepted}");
}
