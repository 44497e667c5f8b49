# Sample data for week.yaml. Times are in the week's zone. Next week, the inbox, the files and storefront each fill more than a page.
calendars: [{ id: family, name: Family }]
events:
  - { title: Sprint kickoff, start: 2027-03-08T09:30 }
  - { title: Lunch with Noor, start: 2027-03-08T12:00 }
  - { title: Vendor call, start: 2027-03-08T15:00 }
  - { title: Roadmap review, start: 2027-03-09T10:00, guests: [priya@example.com, mateo@example.com] }
  - { title: Physio, start: 2027-03-09T16:00, location: 40 Alder Street }
  - { title: Dentist, start: 2027-03-10T08:00 }
  - { title: Hiring sync, start: 2027-03-10T14:00, guests: [dana@example.com] }
  - { title: Board prep, start: 2027-03-11T13:30, minutes: 120 }
  - { title: Demo day, start: 2027-03-12T10:00, minutes: 90 }
  - { title: Friday wrap, start: 2027-03-12T16:30, minutes: 30 }
  - { title: Farmers market, start: 2027-03-13T08:30 }
  - { title: Quarter close, start: 2027-03-15T09:00 }
  - { title: Metrics readout, start: 2027-03-15T11:00 }
  - { title: Partner intro, start: 2027-03-15T13:00 }
  - { title: Security training, start: 2027-03-16T09:00 }
  - { title: Support rota, start: 2027-03-16T14:00 }
  - { title: Copy edit, start: 2027-03-17T09:00 }
  - { title: Analytics handover, start: 2027-03-17T11:00 }
  - { title: Climbing with Noor, start: 2027-03-17T18:00 }
  - { title: Accessibility audit, start: 2027-03-18T09:00 }
  - { title: Press briefing, start: 2027-03-18T11:00 }
  - { title: Warehouse tour, start: 2027-03-18T14:00 }
  - { title: Interview, start: 2027-03-18T16:00, copies: 16 }
  - { title: Payroll check, start: 2027-03-19T09:00 }
  - { title: Team dinner, start: 2027-03-19T18:30, minutes: 120 }
mail:
  - {
      from: Dana Whit <dana@example.com>,
      subject: Venue deposit,
      date: 2027-03-08T08:10,
      unread: true,
      body: The hall wants half by Friday.,
    }
  - {
      from: Priya Rao <priya@example.com>,
      subject: Launch checklist,
      date: 2027-03-08T07:30,
      unread: true,
      body: Three boxes are still unticked.,
    }
  - {
      from: Mateo Cruz <mateo@example.com>,
      subject: Contract redlines,
      date: 2027-03-07T18:00,
      unread: true,
      body: Clause nine needs your eye.,
    }
  - {
      from: Accounts <accounts@example.com>,
      subject: Invoice 2291,
      date: 2027-03-06T10:00,
      unread: true,
      body: Payment is due in thirty days.,
    }
  - {
      from: Facilities <facilities@example.com>,
      subject: Parking permit,
      date: 2027-03-05T15:00,
      body: Collect yours at the desk.,
    }
  - { from: Priya Rao <priya@example.com>, subject: Offsite agenda, date: 2027-03-03T11:00, body: We start with a hike at nine. }
  - { from: Mateo Cruz <mateo@example.com>, subject: Taco day, date: 2027-03-02T09:00, body: The truck comes at noon. }
  - { from: Noor Aziz <noor@example.com>, subject: Contract signed, date: 2027-03-01T14:00, body: The printers have agreed. }
  - { from: Library <library@example.com>, subject: Your hold is ready, date: 2027-02-26T09:00, body: It is kept for a week. }
  - { from: Mateo Cruz <mateo@example.com>, subject: Desk move, date: 2027-02-24T09:00, body: We are by the window now. }
  - { from: Dana Whit <dana@example.com>, subject: Offsite ideas, date: 2027-02-17T09:00, body: Coast or mountains? }
  - { from: Airline <airline@example.com>, subject: Your itinerary, date: 2027-02-15T09:00, body: Seat 14C. }
  - { from: Gym <gym@example.com>, subject: Gym renewal, date: 2027-02-10T09:00, body: Your year ends in April. }
files:
  - { name: Pricing model, type: spreadsheet, modified: 2027-03-02T10:00 }
  - { name: Pricing memo, type: document, modified: 2027-03-08T07:00 }
  - { name: Onboarding guide, type: document, modified: 2027-01-20T10:00 }
  - { name: Lease agreement.pdf, type: pdf, modified: 2026-11-05T10:00 }
  - { name: Spring launch plan, type: presentation, modified: 2027-03-04T10:00 }
  - { name: Launch budget, type: spreadsheet, modified: 2027-02-22T10:00 }
  - { name: Scan, type: image, modified: 2026-10-01T10:00, copies: 12 }
repositories:
  - name: storefront
    issues:
      - { title: Checkout button is hidden on tablets }
      - { title: Coupon field rejects valid codes, body: It happens when the code ends in two spaces. }
      - { title: Old banner still shows, closed: true }
      - { title: Search ignores accents }
      - { title: Cart count lags }
      - { title: Photos load out of order }
      - { title: Size chart is in inches only }
      - { title: Wishlist loses its order }
      - { title: Footer links are dead }
      - { title: Reviews cannot be sorted }
      - { title: Address form lacks a state }
      - { title: Translate page, copies: 12 }
      - { title: Stock badge is stale }
      - { title: Gift card balance is wrong }
  - { name: billing, issues: [{ title: Webhook timeout on large orders }, { title: Tax table is out of date }] }
  - { name: runbooks, private: true, issues: [{ title: Rotate the signing key, mine: true }] }
channels:
  - { name: general, messages: [Welcome to our two new starters, The kitchen is closed until ten] }
  - { name: releases, messages: [Build 411 is live, Build 412 passed its checks] }
