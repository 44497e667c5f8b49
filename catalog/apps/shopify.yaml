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
                        query ($search: String) { orders(first: 10, sortKey: CREATED_AT, reverse: true, query: $search) {
                        nodes { name createdAt displayFinancialStatus displayFulfillmentStatus totalPriceSet { shopMoney { amount currencyCode } } }
                        pageInfo { hasNextPage } } }
                  variables: { type: object, properties: { search: { type: string } } }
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
                        query ($search: String) { products(first: 20, sortKey: TITLE, query: $search) {
                        nodes { title status tracksInventory totalInventory priceRangeV2 { minVariantPrice { amount currencyCode } } }
                        pageInfo { hasNextPage } } }
                  variables: { type: object, properties: { search: { type: string } } }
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
                        query ($search: String) { customers(first: 10, sortKey: CREATED_AT, reverse: true, query: $search) {
                        nodes { displayName numberOfOrders amountSpent { amount currencyCode } } pageInfo { hasNextPage } } }
                  variables: { type: object, properties: { search: { type: string } } }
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
  - say: ["list my [recent|latest] orders"]
    tool: list_orders
    params: { body: { query: *listOrders, variables: {} } }
    with: &all { none: I found no order., heading: "Orders, newest first:" }
    promise: list your orders
    reply: &orders |
      {% assign orders = result.data.orders %}
      {% if orders.nodes.size > 0 %}{{ heading }}{% else %}{{ none }}{% endif %}
      {% for order in orders.nodes %}{% assign total = order.totalPriceSet.shopMoney %}
      - **{{ order.name }}** · {{ total.amount | money: total.currencyCode }} · {{ order.displayFinancialStatus | downcase | replace: "_", " " }}, {{ order.displayFulfillmentStatus | downcase | replace: "_", " " }} · {{ order.createdAt | moment }}
      {%- endfor %}
      {% if orders.pageInfo.hasNextPage %}
      There are more.{% endif %}

  - say: ["list my unfulfilled orders", "what orders (do I need|have I got) to ship"]
    tool: list_orders
    params: { body: { query: *listOrders, variables: { search: "status:open fulfillment_status:unfulfilled" } } }
    with: { none: No open order is unfulfilled., heading: "Waiting to be fulfilled:" }
    promise: list the unfulfilled orders
    reply: *orders

  - say: ["show the orders from {when}", "show {when} orders", "what orders came in {when}"]
    slots:
      when: { type: period, default: today, example: today }
    tool: list_orders
    params: { body: { query: *listOrders, variables: { search: "created_at:>='{when.start}' created_at:<'{when.end}'" } } }
    with: *all
    promise: list those orders
    reply: *orders

  - say: ["list my products"]
    tool: list_products
    params: { body: { query: *listProducts, variables: {} } }
    with: { none: Your store has no products., heading: "Products:" }
    promise: list your products
    reply: &products |
      {% assign products = result.data.products %}
      {% if products.nodes.size > 0 %}{{ heading }}{% else %}{{ none }}{% endif %}
      {% for product in products.nodes %}{% assign price = product.priceRangeV2.minVariantPrice %}
      - **{{ product.title }}** · from {{ price.amount | money: price.currencyCode }} · {% if product.tracksInventory %}{{ product.totalInventory }} in stock{% else %}stock not tracked{% endif %}{% if product.status != "ACTIVE" %} · {{ product.status | downcase }}{% endif %}
      {%- endfor %}
      {% if products.pageInfo.hasNextPage %}
      There are more.{% endif %}

  - say: ["what's low (on|in) stock", "what products are (low on stock|running low)"]
    tool: list_products
    params: { body: { query: *listProducts, variables: { search: "status:active inventory_total:<5" } } }
    with: { none: No active product has fewer than 5 in stock., heading: "Fewer than 5 in stock:" }
    promise: look at your stock
    reply: *products

  - say: ["search my products for {words}", "find the product {words}"]
    slots:
      words: { ask: What shall I look for? }
    tool: list_products
    params: { body: { query: *listProducts, variables: { search: "{words | quoted}" } } }
    with: { none: No product matches., heading: "Products that match:" }
    promise: search your products
    reply: *products

  - say: ["list my [recent|latest|newest] customers"]
    tool: list_customers
    params: { body: { query: *listCustomers, variables: {} } }
    promise: list your customers
    reply: |
      {% assign customers = result.data.customers %}
      {% if customers.nodes.size > 0 %}Customers, newest first:{% else %}I found no customer.{% endif %}
      {% for customer in customers.nodes %}
      - {{ customer.displayName }} · orders: {{ customer.numberOfOrders }} · spent {{ customer.amountSpent.amount | money: customer.amountSpent.currencyCode }}
      {%- endfor %}
      {% if customers.pageInfo.hasNextPage %}
      There are more.{% endif %}

  - say: ["(create|add) a [draft] product titled {title}"]
    slots:
      title: { ask: What is the product called? }
    tool: create_draft_product
    params: { body: { query: *createDraftProduct, variables: { title: "{title}" } } }
    promise: create the product
    reply: |
      {% assign made = result.data.productCreate -%}
      Created “{{ made.product.title }}” as a draft, which shoppers do not see.
