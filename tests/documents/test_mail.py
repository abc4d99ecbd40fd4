from email.message import EmailMessage


def message(subject, text, **options):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Bcc"] = subject, "Zoë <zoe@example.org>", "x@example.org"
    mail.set_content(text, **options)
    return mail


def test_a_mail_is_read_once_under_its_subject(read):
    mail = message("Café hours", "We open at nine.", cte="base64")
    mail.add_alternative("<p>We open at <b>nine</b>.<p style='display:none'>Preview", "html")
    (passage,) = read("a.eml", bytes(mail))
    assert passage.passage == "Café hours\n\nFrom: Zoë <zoe@example.org>\n\nWe open at nine."
    assert passage.heading == "Café hours"


def test_a_mails_text_is_read_in_its_encoding_with_its_lines_joined(lines):
    options = {"charset": "iso-8859-2", "params": {"format": "flowed"}}
    mail = message("Re", "Yes.\n\n> Is Łódź \n> far?", **options)
    assert lines("a.eml", bytes(mail))[2:] == ["Yes.", "Is Łódź far?"]


def test_attachments_are_read_under_their_names_or_named_as_unread(read, unread):
    mail = message("Fleet", "See these.")
    mail.add_attachment("Boat,Price\nPunt,£9\n", "csv", filename="hire.csv")
    mail.add_attachment("Лодка", filename="name.txt", charset="koi8-r")
    mail.add_attachment(message("Oars", "We have six."))
    for name in ("photo.jpg", "torn.docx"):
        mail.add_attachment(b"\xff\xd8", "application", "octet-stream", filename=name)
    found = {p.heading: p.passage for p in read("a.eml", bytes(mail)) if hasattr(p, "passage")}
    assert found["Fleet > hire.csv"].endswith("Boat: Punt; Price: £9")
    assert found["Fleet > name.txt"].endswith("Лодка")
    assert found["Fleet > Oars"].endswith("We have six.")
    photo, torn = unread("a.eml", bytes(mail))
    assert photo == "its attachment photo.jpg was not read: files of its kind are not read"
    assert torn.startswith("its attachment torn.docx was not read: it is damaged")
