# A working week, model-written and model-labelled. Every name in it is sample data. It was written without sight of the
# actions' examples, and an example that is written to fit one of its messages makes the score worthless.
# The format is in docs/evaluation.md. The clocks go forward on Sunday 14 March here, and on 28 March in London.
zone: America/Los_Angeles
now: 2027-03-08T08:40
samples: week-samples.yaml
turns:
  # Monday
  - { say: morning!, chat: true }
  - {
      say: whats on for today,
      read: calendar.list,
      shows: [Sprint kickoff, Lunch with Noor, Vendor call],
      hides: [Roadmap review],
    }
  - { say: and tmrw?, read: calendar.list, shows: [Roadmap review, Physio], hides: [Sprint kickoff] }
  - { say: who's going to the roadmap review, read: calendar.details, shows: [priya@example.com, mateo@example.com] }
  - { say: what have I got after 2 today, read: calendar.list, shows: [Vendor call], hides: [Sprint kickoff, Lunch with Noor] }
  - { say: what's up next, read: calendar.next, shows: [Sprint kickoff], hides: [Roadmap review] }
  - { say: am i free at 3:15?, read: calendar.free, shows: [Vendor call] }
  - { say: any gaps wednesday between 1 and 5, read: calendar.free, shows: [Wed], hides: [Dentist] }
  - { say: any unread mail?, read: mail.list, shows: [Venue deposit, Launch checklist], hides: [Parking permit] }
  - { say: "2", read: mail.read, shows: [Three boxes are still unticked] }
  - {
      say: reply and say I'll look at it tonight,
      card: mail.send,
      with: { to: [priya@example.com], body: "I'll look at it tonight" },
    }
  - { say: "no", chat: true }
  - {
      say: did mateo send me anything about the contract,
      read: mail.search,
      shows: [Contract redlines],
      hides: [Taco day, Contract signed],
    }
  - { say: open it, read: mail.read, shows: [Clause nine] }
  - { say: how many unread do i have, read: mail.count, shows: ["4"] }
  - say: put coffee with Dana on thursday at 10
    card: calendar.create
    with: { title: coffee with Dana, start: 2027-03-11T10:00 }
  - { say: actually make it 10:30, card: calendar.create, with: { title: coffee with Dana, start: 2027-03-11T10:30 } }
  - { say: yep, write: calendar.create, with: { title: coffee with Dana, start: 2027-03-11T10:30 } }
  - { say: what's thursday look like now, read: calendar.list, shows: [coffee with Dana, Board prep], hides: [Physio] }
  - { say: what issues are assigned to me, read: tracker.list, shows: [Rotate the signing key], hides: [Old banner] }
  - { say: show open issues in storefront, read: tracker.list, shows: [Gift card balance], hides: [Rotate the signing key] }
  - { say: more, read: tracker.list, shows: [Checkout button], hides: [Gift card balance] }
  - { say: "show me storefront #2", read: tracker.show, shows: [Coupon field, two spaces] }
  - say: comment on it saying I can reproduce this on Safari
    card: tracker.comment
    with: { repo: storefront, number: 2, body: I can reproduce this on Safari }
  - { say: "yes", write: tracker.comment, with: { repo: storefront, number: 2, body: I can reproduce this on Safari } }
  - { say: "what's new in #general", read: chat.read, shows: [kitchen is closed], hides: [Build 412] }
  - { say: "thanks, that's all for now", chat: true }

  # Tuesday
  - { at: 2027-03-09T08:15, say: hey there, chat: true }
  - { say: how busy am I this afternoon, read: [calendar.list, calendar.free], shows: [Physio], hides: [Roadmap review] }
  - { say: where is physio, read: [calendar.details, calendar.find], shows: [Alder Street] }
  - { say: when's the dentist again?, read: [calendar.find, calendar.details], shows: [Dentist, 10 Mar] }
  - { say: move it to friday, card: calendar.change, with: { event: dentist, start: 2027-03-12T08:00 } }
  - { say: "no", chat: true }
  - { say: calender for wendesday, read: calendar.list, shows: [Dentist, Hiring sync], hides: [Physio] }
  - { say: tell me about the second one, read: calendar.details, shows: [Hiring sync, dana@example.com] }
  - { say: what meetings did I have yesterday, read: calendar.list, shows: [Sprint kickoff, Vendor call], hides: [Physio] }
  - say: set up a 45 min design crit tomorrow at 4pm with priya@example.com and mateo@example.com
    card: calendar.create
    with: { title: design crit, start: 2027-03-10T16:00, end: 2027-03-10T16:45, guests: [priya@example.com, mateo@example.com] }
  - say: go ahead
    write: calendar.create
    with: { title: design crit, start: 2027-03-10T16:00, guests: [priya@example.com, mateo@example.com] }
  - say: book a call with the London office friday 5pm London time
    card: calendar.create
    with: { title: call with the London office, start: 2027-03-12T09:00 }
  - { say: "no", chat: true }
  - { say: schedule a haircut, ask: true }
  - { say: saturday at 11am, card: calendar.create, with: { title: haircut, start: 2027-03-13T11:00 } }
  - { say: ok, write: calendar.create, with: { title: haircut, start: 2027-03-13T11:00 } }
  - { say: emails from priya, read: mail.search, shows: [Launch checklist, Offsite agenda], hides: [Contract redlines] }
  - { say: read the last one, read: mail.read, shows: [priya@example.com] }
  - say: email noor@example.com with subject Lunch and say thanks for yesterday, my treat next time
    card: mail.send
    with: { to: [noor@example.com], subject: Lunch, body: "thanks for yesterday, my treat next time" }
  - { say: send it, write: mail.send, with: { to: [noor@example.com], subject: Lunch } }
  - { say: find the pricing spreadsheet, read: files.search, shows: [Pricing model], hides: [Pricing memo] }
  - { say: share it with priya@example.com, card: files.share, with: { to: priya@example.com, role: reader } }
  - { say: "yes", write: files.share, with: { to: priya@example.com } }
  - { say: which pdfs do I have in drive, read: files.search, shows: [Lease agreement], hides: [Pricing model] }
  - {
      say: "post in #releases that build 413 is on staging",
      card: chat.post,
      with: { channel: releases, text: build 413 is on staging },
    }
  - { say: y, write: chat.post, with: { channel: releases, text: build 413 is on staging } }
  - { say: remind me to call the bank at 4, write: rule.reminder, with: { title: call the bank, start: 2027-03-09T16:00 } }

  # Wednesday
  - at: 2027-03-10T09:45
    say: what's left today and do I have any new email
    read: [calendar.list]
    also: [mail.list]
    shows: [Hiring sync, Venue deposit]
    hides: [Board prep]
  - { say: anything before noon tomorrow?, read: calendar.list, shows: [coffee with Dana], hides: [Board prep] }
  - { say: what about friday, read: calendar.list, shows: [Demo day], hides: [coffee with Dana] }
  - { say: do I have time for a run at 2 tomorrow, read: calendar.free, shows: [Board prep] }
  - { say: am I free tomorrow at 5pm new york time, read: calendar.free, shows: [Board prep] }
  - { say: show me next week, read: calendar.list, shows: [Quarter close], hides: [Demo day, Team dinner] }
  - { say: show more, read: calendar.list, shows: [Team dinner], hides: [Quarter close] }
  - { say: what calendars have i got, read: calendar.calendars, shows: [Family] }
  - say: add swim lesson to the Family calendar sunday 9-10am
    card: calendar.create
    with: { title: swim lesson, calendar: family, start: 2027-03-14T09:00, end: 2027-03-14T10:00 }
  - { say: yes please, write: calendar.create, with: { title: swim lesson, calendar: family, start: 2027-03-14T09:00 } }
  - { say: add yoga every tuesday at 7am, card: calendar.create, with: { title: yoga, start: 2027-03-16T07:00 } }
  - { say: "no", chat: true }
  - { say: cancel the hiring sync, card: calendar.delete, with: { event: hiringsync } }
  - { say: wait no, chat: true }
  - { say: search issues for timeout, read: tracker.search, shows: [Webhook timeout], hides: [Coupon field] }
  - { say: close that, card: tracker.close, with: { repo: billing, number: 1 } }
  - { say: do it, write: tracker.close, with: { repo: billing, number: 1 } }
  - { say: "oops, reopen billing#1", card: tracker.reopen, with: { repo: billing, number: 1 } }
  - { say: "yes", write: tracker.reopen, with: { repo: billing, number: 1 } }
  - { say: assign it to mateo, ask: true }
  - say: 'file a bug in billing called "Refunds round down" with description "Seen on orders paid in yen"'
    card: tracker.create
    with: { repo: billing, title: Refunds round down, body: Seen on orders paid in yen }
  - { say: sure, write: tracker.create, with: { repo: billing, title: Refunds round down } }
  - { say: what repos do i have, read: tracker.repositories, shows: [storefront, billing, runbooks] }
  - { say: set my slack status to heads down, card: chat.status, with: { text: heads down } }
  - { say: "yes", write: chat.status, with: { text: heads down } }
  - { say: whats the weather like in santa monica, decline: true }

  # Thursday
  - { at: 2027-03-11T07:55, say: good morning, chat: true }
  - { say: when does my first meeting start, read: [calendar.next, calendar.list], shows: [coffee with Dana] }
  - { say: check my inbox, read: mail.list, shows: [Venue deposit], hides: [Gym renewal] }
  - { say: next page, read: mail.list, hides: [Venue deposit] }
  - { say: any mail from last week about the offsite, read: mail.search, shows: [Offsite agenda], hides: [Offsite ideas] }
  - { say: what does it say, read: mail.read, shows: [hike at nine] }
  - { say: forward that to dana@example.com, card: mail.send, with: { to: [dana@example.com], subject: "Fwd: Offsite agenda" } }
  - { say: "no", chat: true }
  - { say: how many emails did I get from mateo, read: mail.count, shows: ["3"] }
  - { say: serach my email for invoice, read: mail.search, shows: [Invoice 2291], hides: [Venue deposit] }
  - say: 'draft an email to mateo@example.com, cc priya@example.com, subject "Redlines" saying clause nine is fine by me'
    card: mail.draft
    with: { to: [mateo@example.com], cc: [priya@example.com], subject: Redlines, body: clause nine is fine by me }
  - { say: looks good, write: mail.draft, with: { to: [mateo@example.com], cc: [priya@example.com] } }
  - say: send dana@example.com a note that I'm running ten minutes late and bcc noor@example.com
    card: mail.send
    with: { to: [dana@example.com], bcc: [noor@example.com], body: I'm running ten minutes late }
  - { say: never mind, chat: true }
  - { say: I need to send an email, ask: true }
  - { say: cancel, chat: true }
  - { say: docs I changed this week, read: files.search, shows: [Pricing memo], hides: [Onboarding guide, Lease agreement] }
  - { say: where's the launch plan deck, read: files.search, shows: [Spring launch plan], hides: [Launch budget] }
  - { say: make a folder called Q2 planning, card: files.folder, with: { name: Q2 planning } }
  - { say: "yes", write: files.folder, with: { name: Q2 planning } }
  - { say: start a new doc named Retro notes, card: files.document, with: { name: Retro notes } }
  - { say: yeah, write: files.document, with: { name: Retro notes } }
  - { say: catch me up on the releases channel, read: chat.read, shows: [Build 412], hides: [kitchen is closed] }
  - say: block 3 to 5 tomorrow for writing
    card: calendar.create
    with: { title: writing, start: 2027-03-12T15:00, end: 2027-03-12T17:00 }
  - { say: "no, monday", card: calendar.create, with: { title: writing, start: 2027-03-15T15:00, end: 2027-03-15T17:00 } }
  - { say: "yes", write: calendar.create, with: { title: writing, start: 2027-03-15T15:00, end: 2027-03-15T17:00 } }
  - { say: you're a lifesaver, chat: true }

  # Friday
  - { at: 2027-03-12T13:20, say: anything else on today?, read: calendar.list, shows: [Friday wrap], hides: [haircut] }
  - { say: got any plans this weekend?, read: calendar.list, shows: [haircut, swim lesson], hides: [Quarter close] }
  - {
      say: when do I next see Noor,
      read: [calendar.find, calendar.next, calendar.details],
      shows: [Climbing with Noor],
      hides: [Lunch with Noor],
    }
  - { say: what's on the 16th from 1pm until 4, read: calendar.list, shows: [Support rota], hides: [Security training] }
  - say: put a sync with Tokyo on the calendar for march 17 at 9am tokyo time
    card: calendar.create
    with: { title: sync with Tokyo, start: 2027-03-16T17:00 }
  - { say: yes but only 30 minutes, card: calendar.create, with: { start: 2027-03-16T17:00, end: 2027-03-16T17:30 } }
  - { say: confirm, write: calendar.create, with: { start: 2027-03-16T17:00, end: 2027-03-16T17:30 } }
  - { say: clear my calendar on saturday, card: calendar.delete, shows: [haircut, Farmers market], hides: [swim lesson] }
  - { say: nope, chat: true }
  - { say: delete friday wrap, card: calendar.delete, with: { event: fridaywrap } }
  - { say: "yes", write: calendar.delete, with: { event: fridaywrap } }
  - { say: closed issues in storefront?, read: tracker.list, shows: [Old banner], hides: [Gift card balance] }
  - say: list the open issues in runbooks, then find the lease in my drive
    read: tracker.list
    also: [files.search]
    shows: [Rotate the signing key, Lease agreement]
  - { say: show me monday and order me a pizza, read: calendar.list, shows: [Quarter close, pizza] }
  - { say: open an issue about the slow dashboard, ask: true }
  - { say: storefront, card: tracker.create, with: { repo: storefront, title: slow dashboard } }
  - { say: "yes", write: tracker.create, with: { repo: storefront, title: slow dashboard } }
  - { say: delete all my spam, decline: true }
  - {
      say: "tell #general have a good weekend everyone",
      card: chat.post,
      with: { channel: general, text: have a good weekend everyone },
    }
  - { say: "yes", write: chat.post, with: { channel: general, text: have a good weekend everyone } }
  - { say: I'm in Chicago next week, chat: true, shows: [Chicago] }
  - { say: cheers. see you monday, chat: true }
