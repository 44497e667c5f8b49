label: Stripe
about: Your balance, payments, invoices and customers.
icon: { glyph: 💳, color: "#635bff" }
keywords: [payment, payments, charge, charges, refund, invoice, invoices, payout, payouts, balance, customer, customers]
adapter: stripe

help: https://dashboard.stripe.com/apikeys
fields:
  api_key: { label: Secret or restricted key, secret: true, pattern: "^(sk|rk)_", variable: STRIPE_API_KEY }
hosts: [api.stripe.com]
base_url: https://api.stripe.com
headers:
  - { name: Authorization, format: "Bearer {api_key}" }
  # The version that the document below describes.
  - { name: Stripe-Version, format: "2023-08-16" }
idempotency_header: Idempotency-Key

openapi:
  url: https://raw.githubusercontent.com/stripe/openapi/63a674638635c68de26b9f3add13e58198f4df44/openapi/spec3.yaml
  digest: eed9ac08a03a5374caa994362bfa080ae87ee75f0a3dc76f9d48b19c705b50bb
# Many a restricted key may not read the account.
check: { tool: get_account, label: settings.dashboard.display_name, id: id, may_be_forbidden: true }
# These answer with a client secret, a signing secret, a sign-in link or a card's number.
credentials:
  [
    "*_payment_intents*",
    "*_setup_intents*",
    "*_sources*",
    "*_sessions*",
    "*_webhook_endpoints*",
    "*_account_links",
    "*_login_links",
    "get_events*",
    "*_issuing_cards*",
  ]

operations:
  openapi: 3.0.3
  paths:
    /v1/account:
      get: { operationId: GetAccount, summary: Show the account }
    /v1/balance:
      get: { operationId: GetBalance, summary: Show the balance }
    /v1/charges:
      get:
        operationId: GetCharges
        summary: List payments, newest first
        parameters:
          - &customer { name: customer, in: query, description: A customer's id, schema: { type: string } }
          - &limit { name: limit, in: query, schema: { type: integer } }
          - &after { name: starting_after, in: query, description: The last id of the page before, schema: { type: string } }
    /v1/charges/{charge}:
      get:
        operationId: GetChargesCharge
        summary: Show a payment
        parameters:
          - { name: charge, in: path, required: true, schema: { type: string } }
          - { name: expand, in: query, style: deepObject, explode: true, schema: { type: array, items: { type: string } } }
    /v1/payouts:
      get: { operationId: GetPayouts, summary: List payouts to your bank, parameters: [*limit, *after] }
    /v1/invoices:
      get:
        operationId: GetInvoices
        summary: List invoices
        parameters:
          - { name: status, in: query, schema: { type: string, enum: [draft, open, paid, uncollectible, void] } }
          - *customer
          - *limit
          - *after
    /v1/customers:
      get:
        operationId: GetCustomers
        summary: List customers, or find them by email
        parameters: [{ name: email, in: query, schema: { type: string } }, *limit, *after]
      post:
        operationId: PostCustomers
        summary: Create a customer
        requestBody:
          content:
            application/x-www-form-urlencoded:
              schema:
                { type: object, properties: { email: { type: string }, name: { type: string }, description: { type: string } } }
    /v1/customers/search:
      get:
        operationId: GetCustomersSearch
        summary: Search customers
        parameters:
          - { name: query, in: query, required: true, description: 'Such as email:"ada@example.org"', schema: { type: string } }
          - *limit
          - { name: page, in: query, description: The next_page of the answer before, schema: { type: string } }
    /v1/refunds:
      post:
        operationId: PostRefunds
        summary: Refund a payment
        requestBody:
          content:
            application/x-www-form-urlencoded:
              schema:
                type: object
                properties:
                  charge: { type: string }
                  payment_intent: { type: string }
                  amount: { type: integer, description: "In the currency's smallest unit; all that is left if absent" }
                  reason: { type: string, enum: [duplicate, fraudulent, requested_by_customer] }

recipes:
  - say:
      [
        "what's my Stripe balance",
        "what's my balance",
        "how much [money] is in my Stripe account",
        "(show|check) my Stripe balance",
      ]
    tool: get_balance
    with: &units # Stripe counts in hundredths, except in these currencies.
      decimals:
        {
          other: 2,
          bif: 0,
          clp: 0,
          djf: 0,
          gnf: 0,
          jpy: 0,
          kmf: 0,
          krw: 0,
          mga: 0,
          pyg: 0,
          rwf: 0,
          vnd: 0,
          vuv: 0,
          xaf: 0,
          xof: 0,
          xpf: 0,
          bhd: 3,
          jod: 3,
          kwd: 3,
          omr: 3,
          tnd: 3,
        }
    promise: look at your balance
    reply: |
      Your Stripe balance{% if result.livemode == false %} (test mode){% endif %}:
      {% for part in result.available %}
      - Available: {{ part.amount | money: part.currency, decimals }}
      {%- endfor %}
      {%- for part in result.pending %}
      - Pending: {{ part.amount | money: part.currency, decimals }}
      {%- endfor %}

  - say:
      ["list my [recent|latest] (payments|charges)", "what are my (latest|recent) (payments|charges)", "list my Stripe payments"]
    tool: get_charges
    params: &page { limit: 10, starting_after: "{cursor}" }
    with: *units
    promise: list your payments
    reply: "Payments, newest first:"
    items:
      of: result.data
      line: >-
        {% assign who = item.billing_details.name | default: item.description %}**{{ item.amount | money: item.currency, decimals }}** ·
        {% if item.status == "succeeded" and item.captured == false %}not captured{% if item.refunded %}, released{% endif %}
        {%- elsif item.refunded %}refunded
        {%- elsif item.amount_refunded > 0 %}{{ item.amount_refunded | money: item.currency, decimals }} refunded
        {%- elsif item.disputed %}paid{% else %}{{ item.status }}{% endif %}{% if item.disputed %}, disputed{% endif %}
        {%- if who != blank %} · {{ who | truncate: 60 }}{% endif %} · {{ item.created | moment }}
      details: |
        **{{ item.amount | money: item.currency, decimals }}** · {{ item.created | moment | link: item.receipt_url }}

        - Status: {{ item.status }}{% if item.captured == false %}, not captured{% endif %}{% if item.disputed %}, disputed{% endif %}
        - From: {{ item.billing_details.name | default: item.billing_details.email | default: item.receipt_email | default: "not named" }}
        {%- if item.description != blank %}
        - For: {{ item.description }}{% endif %}
        {%- if item.amount_refunded > 0 %}
        - Refunded: {{ item.amount_refunded | money: item.currency, decimals }}{% endif %}

        {% unless item.refunded or item.disputed or item.captured == false or item.status == "failed" %}To give it back, say “refund {{ item.id }}”.{% endunless %}
      none: There are no payments.
      cursor: &last result.data.last.id
      more: result.has_more

  - say:
      - list my (unpaid|open|outstanding) invoices
      - what invoices are (unpaid|open|outstanding)
      - who (owes me money|has not paid)
    tool: get_invoices
    params: { status: open, limit: 15, starting_after: "{cursor}" }
    with: *units
    promise: list the unpaid invoices
    reply: "Unpaid invoices:"
    items:
      of: result.data
      line: >-
        {{ item.number | default: "Invoice" | link: item.hosted_invoice_url }} · **{{ item.amount_remaining | money: item.currency, decimals }}** ·
        {{ item.customer_name | default: item.customer_email }}{% if item.due_date %} · due {{ item.due_date | day }}{% endif %}
      details: |
        {{ item.number | default: "Invoice" | link: item.hosted_invoice_url }}

        - To: {{ item.customer_name }} {{ item.customer_email }}
        - Unpaid: {{ item.amount_remaining | money: item.currency, decimals }} of {{ item.amount_due | money: item.currency, decimals }}
        {%- if item.due_date %}
        - Due: {{ item.due_date | day }}{% endif %}
      none: No invoice is unpaid.
      cursor: *last
      more: result.has_more

  - say: ["list my [recent|latest] payouts", "when was my last payout", "list my Stripe payouts"]
    tool: get_payouts
    params: *page
    with: *units
    promise: list your payouts
    reply: "Payouts, newest first:"
    items:
      of: result.data
      line: >-
        **{{ item.amount | money: item.currency, decimals }}** · {{ item.status | replace: "_", " " }} · made {{ item.created | day }}
      none: There are no payouts.
      cursor: *last
      more: result.has_more

  - say: ["list my [recent|latest|newest] customers", "who are my [newest|latest] customers"]
    tool: get_customers
    params: *page
    promise: list your customers
    reply: "Customers, newest first:"
    items:
      of: result.data
      line: >-
        {% if item.name != blank %}{{ item.name }} · {% endif %}{{ item.email | default: "no email" }} · since {{ item.created | day }}
      details: |
        **{{ item.name | default: item.email | default: "A customer with no name" }}**

        - Email: {{ item.email | default: "none" }}
        - Since: {{ item.created | day }}
        - Id in Stripe: {{ item.id }}

        {{ item.description | quote }}
      none: I found no customer.
      cursor: *last
      more: result.has_more

  - say:
      - (create|add) a customer named {name} with [the] email {email}
      - (create|add) a [new] customer [for|with email] {email}
      - add {email} as a customer
    slots: { email: { type: email, ask: What is their email address?, example: ada@example.org }, name: { default: "" } }
    tool: post_customers
    params: { body: { email: "{email}", name: "{name}" } }
    promise: create the customer
    card: { Name: "{name}", Email: "{email}" }
    reply: Created the customer {{ result.email }}.

  - say: ["refund the (payment|charge) {charge}", "refund {charge} [in full]", "(issue|give) a refund for {charge}"]
    slots:
      charge: { type: word, pattern: '(ch|py)_\w+', ask: "Which payment? Give its id, such as ch_123.", example: ch_123 }
    first:
      - as: payment
        tool: get_charges_charge
        params: { charge: "{charge}", expand: [customer] }
        pick: "result | where_exp: 'each', 'each.amount > each.amount_refunded'"
        otherwise: That payment has been refunded in full already.
    tool: post_refunds
    # The amount is named, so that no more can be refunded than the card shows.
    params: { body: { charge: "{charge}", amount: "{payment.amount | minus: payment.amount_refunded}" } }
    with: *units
    promise: refund the payment
    card:
      Amount: "{payment.amount | minus: payment.amount_refunded | money: payment.currency, decimals}"
      Customer: "{payment.customer.name | default: payment.billing_details.name | default: 'Not named'}"
      Email: "{payment.customer.email | default: payment.billing_details.email | default: payment.receipt_email}"
      Payment: "{payment.amount | money: payment.currency, decimals}, {payment.created | moment}"
      For: "{payment.description}"
    reply: "The refund of {{ result.amount | money: result.currency, decimals }} has the status “{{ result.status }}”."
