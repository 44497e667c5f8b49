label: Shopify
about: Your store's orders, products, stock and customers.
icon: { glyph: 🛍️, color: "#5e8e3e" }
keywords: [store, shop, order, orders, product, products, stock, inventory, customer, customers]

# An app of the store's own organisation, with the scopes read_orders, read_customers and write_products.
help: https://shopify.dev/docs/apps/build/dev-dashboard/get-api-access-tokens
fields:
  shop: { label: Store (the part before .myshopify.com), variable: SHOPIFY_SHOP }
  client_id: { label: Client ID }
  client_secret: { label: Client secret, secret: true }
hosts: ["{shop}.myshopify.com"]
base_url: https://{shop}.myshopify.com/admin/api/2026-10
token:
  url: /admin/oauth/access_token
  form: { grant_type: client_credentials, client_id: "{client_id}", client_secret: "{client_secret}" }
headers:
  - { name: X-Shopify-Access-Token, format: "{token}" }

graphql: { url: /admin/api/2026-10/graphql.json }
reads: [show_store, list_orders, list_products, list_customers]
failure: { path: errors.extensions.code, equals: ACCESS_DENIED }
credentials: [customer_generate_account_activation_url]

# Each is one fixed GraphQL request. Its `query` takes no other text, so a tool that reads cannot be made to write.
operations:
  openapi: 3.0.3
  paths:
    "/graphql.json#showStore":
      post:
        operationId: showStore
        summary: Show the store
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query]
                properties:
                  query:
                    enum:
                      - &showStore >-
                        query { shop { id name } }
    "/graphql.json#listOrders":
      post:
        operationId: listOrders
        summary: List or search orders, newest first
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - &listOrders >-
                        query ($search: String, $after: String) { orders(first: 10, sortKey: CREATED_AT, reverse: true, query: $search, after: $after) {
                        nodes { name createdAt cancelledAt displayFinancialStatus displayFulfillmentStatus currentTotalPriceSet { shopMoney { amount currencyCode } } }
                        pageInfo { hasNextPage endCursor } } }
                  variables: { type: object, properties: { search: { type: string }, after: { type: string } } }
    "/graphql.json#listProducts":
      post:
        operationId: listProducts
        summary: List or search products, with their stock
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - &listProducts >-
                        query ($search: String, $after: String) { products(first: 20, sortKey: TITLE, query: $search, after: $after) {
                        nodes { title status tracksInventory totalInventory priceRangeV2 { minVariantPrice { amount currencyCode } } }
                        pageInfo { hasNextPage endCursor } } }
                  variables: { type: object, properties: { search: { type: string }, after: { type: string } } }
    "/graphql.json#listCustomers":
      post:
        operationId: listCustomers
        summary: List or search customers, newest first
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - &listCustomers >-
                        query ($search: String, $after: String) { customers(first: 10, sortKey: CREATED_AT, reverse: true, query: $search, after: $after) {
                        nodes { displayName numberOfOrders amountSpent { amount currencyCode } } pageInfo { hasNextPage endCursor } } }
                  variables: { type: object, properties: { search: { type: string }, after: { type: string } } }
    "/graphql.json#createDraftProduct":
      post:
        operationId: createDraftProduct
        summary: Create a product as a draft
        requestBody:
          required: true
          content:
            application/json:
              schema:
                type: object
                required: [query, variables]
                properties:
                  query:
                    enum:
                      - &createDraftProduct >-
                        mutation ($title: String!) { productCreate(product: { title: $title, status: DRAFT }) { product { title } userErrors { message } } }
                  variables: { type: object, required: [title], properties: { title: { type: string } } }

check: { tool: show_store, params: { body: { query: *showStore } }, label: data.shop.name, id: data.shop.id }

recipes:
  - say: ["list my [recent|latest] orders", "what are my (latest|newest|recent) orders", "list my Shopify orders"]
    tool: list_orders
    params: { body: { query: *listOrders, variables: { after: "{cursor}" } } }
    with: &all { none: I found no order. }
    promise: list your orders
    # Older ones need the scope read_all_orders.
    reply: "Orders of the last 60 days, newest first:"
    items: &orders
      of: result.data.orders.nodes
      line: >-
        {% assign total = item.currentTotalPriceSet.shopMoney %}**{{ item.name }}** · {{ total.amount | money: total.currencyCode }} ·
        {{ item.displayFinancialStatus | downcase | replace: "_", " " }},
        {{ item.displayFulfillmentStatus | downcase | replace: "_", " " }}{% if item.cancelledAt %}, cancelled{% endif %} ·
        {{ item.createdAt | moment }}
      details: |
        {% assign total = item.currentTotalPriceSet.shopMoney %}**Order {{ item.name }}**{% if item.cancelledAt %} (cancelled){% endif %}

        - Placed: {{ item.createdAt | moment }}
        - Total, after any returns: {{ total.amount | money: total.currencyCode }}
        - Payment: {{ item.displayFinancialStatus | downcase | replace: "_", " " }}
        - Fulfilment: {{ item.displayFulfillmentStatus | downcase | replace: "_", " " }}
      none: "{{ none }} Shopify shows me only the last 60 days."
      cursor: result.data.orders.pageInfo.endCursor
      more: result.data.orders.pageInfo.hasNextPage

  - say:
      - list my (unfulfilled|unshipped) orders
      - what orders (do I need|have I got) to ship
      - what orders are (unfulfilled|waiting to ship)
    tool: list_orders
    params:
      body: { query: *listOrders, variables: { search: "status:open fulfillment_status:unfulfilled", after: "{cursor}" } }
    with: { none: No open order is unfulfilled. }
    promise: list the unfulfilled orders
    reply: "Waiting to be fulfilled, from the last 60 days:"
    items: *orders

  - say: ["show the orders from {when}", "show {when} orders", "what orders (came in|did I get|did we get) {when}"]
    slots:
      when: { type: period, past: true, default: today, example: today }
    tool: list_orders
    params:
      body:
        query: *listOrders
        variables: { search: "created_at:>='{when.start}' created_at:<'{when.end}'", after: "{cursor}" }
    with: *all
    promise: list those orders
    reply: "Orders of {{ when }}, newest first. Shopify shows me only the last 60 days:"
    items: *orders

  - say: ["list my products", "list my Shopify products", "what products (do I sell|are in my store)"]
    tool: list_products
    params: { body: { query: *listProducts, variables: { after: "{cursor}" } } }
    with: { none: Your store has no products. }
    promise: list your products
    reply: "Products:"
    items: &products
      of: result.data.products.nodes
      line: >-
        {% assign price = item.priceRangeV2.minVariantPrice %}**{{ item.title }}** · from {{ price.amount | money: price.currencyCode }} ·
        {% if item.tracksInventory %}{{ item.totalInventory }} in stock{% else %}stock not tracked{% endif %}
        {%- if item.status != "ACTIVE" %} · {{ item.status | downcase }}{% endif %}
      none: "{{ none }}"
      cursor: result.data.products.pageInfo.endCursor
      more: result.data.products.pageInfo.hasNextPage

  - say: ["what's low (on|in) stock", "what products are (low on stock|running low)", "what do I need to restock"]
    tool: list_products
    params:
      {
        body:
          {
            query: *listProducts,
            variables: { search: "status:active tracks_inventory:true inventory_total:<5", after: "{cursor}" },
          },
      }
    with: { none: No active product with tracked stock has fewer than 5. }
    promise: look at your stock
    reply: "Fewer than 5 in stock:"
    items: *products

  - say: ["search my (products|store|shop) for {words}", "(find|look up) the product {words}"]
    slots:
      words: { ask: What shall I look for? }
    tool: list_products
    params: { body: { query: *listProducts, variables: { search: "{words | quoted}", after: "{cursor}" } } }
    with: { none: No product matches. }
    promise: search your products
    reply: "Products that match:"
    items: *products

  - say: ["list my [recent|latest|newest] customers", "who are my [newest|latest] customers"]
    tool: list_customers
    params: { body: { query: *listCustomers, variables: { after: "{cursor}" } } }
    promise: list your customers
    reply: "Customers, newest first:"
    items:
      of: result.data.customers.nodes
      line: >-
        {{ item.displayName }} · orders: {{ item.numberOfOrders }} · spent {{ item.amountSpent.amount | money: item.amountSpent.currencyCode }}
      none: I found no customer.
      cursor: result.data.customers.pageInfo.endCursor
      more: result.data.customers.pageInfo.hasNextPage

  - say: ["(create|add) a [draft] product titled {title}", "(create|add) a new [draft] product titled {title}"]
    slots:
      title: { ask: What is the product called? }
    tool: create_draft_product
    params: { body: { query: *createDraftProduct, variables: { title: "{title}" } } }
    promise: create the product
    card: { Title: "{title}", Status: "Draft, which shoppers do not see" }
    reply: |
      {% assign made = result.data.productCreate -%}
      Created “{{ made.product.title }}” as a draft, which shoppers do not see.
