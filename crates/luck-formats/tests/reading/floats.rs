//! Decimals, for a model whose outputs are floats.

use super::answer;

const FLOAT: &str = "output f32;";

#[test]
fn floats_read_the_same_in_every_form() {
    let plain = answer(FLOAT, "0.4043221 -1.5e-3 0.551855", None, None);
    assert_eq!(plain.split(' ').count(), 3, "{plain}");
    let forms = [
        "0.4043221, -0.0015, .551855",
        "0.4043221f\n-1.5E-03f\n0.551855f",
        "0,4043221\n-0,0015\n0,551855\n",
        "0,4043221 -0,0015 0,551855",
        "My rolls\n0.4043221\n-0.0015\n0.551855\n",
        "1. 0.4043221\n2. -0.0015\n3. 0.551855\n",
        "[0.4043221,\n-0.0015,\n0.551855]",
        "frame,value\n1,0.4043221\n2,-0.0015\n3,0.551855\n",
        "frame;value\n1;0,4043221\n2;-0,0015\n3;0,551855\n",
        "frame,value\n1,\"0,4043221\"\n2,\"-0,0015\"\n3,\"0,551855\"\n",
        r#"[{"value": 0.4043221}, {"value": -0.0015}, {"value": 0.551855}]"#,
    ];
    let wrong = forms.map(|form| (form, answer(FLOAT, form, None, None))).into_iter().filter(|(_, got)| *got != plain);
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn what_is_no_float_is_refused() {
    let cases = [
        ("0.5 0.25x", "the end of the number"),
        ("0.5 40%", "the end of the number"),
        ("0.5 1.2.3", "the end of the number"),
        ("0.5 1e99", "too large for an `f32`"),
        ("0.5 1e99999", "more digits than any float"),
        ("0.5 [0.3..0.2]", "this range is empty"),
    ];
    for (text, words) in cases {
        let got = answer(FLOAT, text, None, None);
        assert!(got.contains(words), "{text}: {got}");
    }
}
