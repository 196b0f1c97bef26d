AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Hermit, one memory for AI agents.

# `hermit serve` reads the routes, the table, the queues and the schedules from this file too.

Parameters:
  FreeCredits:
    Description: The monthly allowance of each account.
    Type: String
    Default: "50"
    AllowedPattern: '[0-9]{1,12}(\.[0-9]{1,2})?'
  Metering:
    Description: With off, calls are counted but never charged or refused for credit, and burning is off.
    Type: String
    Default: "on"
    AllowedValues: ["on", "off"]
  KeepWarm:
    Description: Keeps one instance each of mcp and rest alive, with the model loaded.
    Type: String
    Default: "on"
    AllowedValues: ["on", "off"]
  RateLimit:
    Description: Requests a minute for each key or sign-in.
    Type: Number
    Default: 120
    MinValue: 1
  AccountRateLimit:
    Description: Requests a minute for all of an account's keys and apps together. Empty is ten times RateLimit.
    Type: String
    Default: ""
    AllowedPattern: "([1-9][0-9]{0,8})?"
  AllowedUsers:
    Description: GitHub ids and wallet addresses that may sign in, separated by commas, or * for anyone.
      Empty closes sign-up, while existing accounts and the guests of teams still get in.
    Type: String
    Default: ""
    MaxLength: 2500
  AllowedOrigins:
    Description: Origins of pages that may call /mcp besides the hosted clients', separated by commas, or *.
    Type: String
    Default: ""
    MaxLength: 200
    AllowedPattern: '((\*|https?://[A-Za-z0-9.:-]+/?)[, ]*)*'
  GithubClientId:
    Description: The client id of a GitHub OAuth app. Empty turns GitHub sign-in off.
    Type: String
    Default: ""
  GithubClientSecretName:
    Description: The Secrets Manager secret that holds that app's client secret.
    Type: String
    Default: ""
  GithubUrl: {Type: String, Default: "https://github.com"}
  GithubApiUrl: {Type: String, Default: "https://api.github.com"}
  OauthIss: {Type: String, Default: "on", AllowedValues: ["on", "off"]}
  OauthCimd: {Type: String, Default: "on", AllowedValues: ["on", "off"]}
  Mint:
    Description: The address of the token that is burned for credit. Empty turns burning off.
    Type: String
    Default: ""
    AllowedPattern: "([1-9A-HJ-NP-Za-km-z]{32,44})?"
  SolanaRpcUrlSecretName:
    Description: The Secrets Manager secret that holds the URL of a Solana node.
    Type: String
    Default: ""
  DomainName:
    Description: A custom domain, such as hermit.example. Empty uses the gateway's own address.
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.-]*"
  CertificateArn:
    Description: An ACM certificate for that domain, in this region.
    Type: String
    Default: ""
  HostedZoneId:
    Description: The Route 53 zone in which to make the domain's record. Empty leaves DNS to you.
    Type: String
    Default: ""
  AlarmEmail:
    Description: Where alarms are sent.
    Type: String
    Default: ""
  LogRetentionDays: {Type: Number, Default: 30, AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]}
  GatewayRate:
    Description: Requests a second that the gateway admits on each route, from all callers together.
    Type: Number
    Default: 200
    MinValue: 1
  GatewayBurst: {Type: Number, Default: 400, MinValue: 1}

Rules:
  DomainHasCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs CertificateArn.
  GithubHasSecret:
    RuleCondition: !Not [!Equals [!Ref GithubClientId, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref GithubClientSecretName, ""]]
        AssertDescription: GithubClientId needs GithubClientSecretName.
  MintHasNode:
    RuleCondition: !Not [!Equals [!Ref Mint, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref SolanaRpcUrlSecretName, ""]]
        AssertDescription: Mint needs SolanaRpcUrlSecretName.

Conditions:
  KeepsWarm: !Equals [!Ref KeepWarm, "on"]
  HasGithub: !Not [!Equals [!Ref GithubClientId, ""]]
  HasMint: !Not [!Equals [!Ref Mint, ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasZone: !And [!Condition HasDomain, !Not [!Equals [!Ref HostedZoneId, ""]]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    CodeUri: functions
    MemorySize: 1024
    Timeout: 29
    LoggingConfig: {LogGroup: !Ref FunctionLogs}
    Environment:
      Variables:
        HERMIT_URL: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
        HERMIT_TABLE: !Ref Table
        HERMIT_KMS_KEY: !GetAtt RootKey.Arn
        HERMIT_CHORE_QUEUE: !Ref ChoreQueue
        HERMIT_BURN_QUEUE: !Ref BurnQueue
        HERMIT_MODEL_DIR: /opt/model
        HERMIT_FREE_CREDITS: !Ref FreeCredits
        HERMIT_METERING: !Ref Metering
        HERMIT_RATE_LIMIT: !Ref RateLimit
        HERMIT_ACCOUNT_RATE_LIMIT: !Ref AccountRateLimit
        HERMIT_ALLOWED_ORIGINS: !Ref AllowedOrigins
        HERMIT_ALLOWED_USERS: !Ref AllowedUsers
        HERMIT_GITHUB_CLIENT_ID: !Ref GithubClientId
        HERMIT_GITHUB_URL: !Ref GithubUrl
        HERMIT_GITHUB_API_URL: !Ref GithubApiUrl
        HERMIT_OAUTH_ISS: !Ref OauthIss
        HERMIT_OAUTH_CIMD: !Ref OauthCimd
        HERMIT_MINT: !Ref Mint
        # Most functions need to know only that these are set. Those that use one get the real value.
        HERMIT_GITHUB_CLIENT_SECRET: !If [HasGithub, withheld, ""]
        HERMIT_SOLANA_RPC_URL: !If [HasMint, withheld, ""]
        # Unset on AWS. `sam local invoke --env-vars` can set only the variables that are named here.
        AWS_ENDPOINT_URL: !Ref AWS::NoValue

Resources:
  # Storage

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: PK, AttributeType: S}
        - {AttributeName: SK, AttributeType: S}
      KeySchema:
        - {AttributeName: PK, KeyType: HASH}
        - {AttributeName: SK, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  RootKey:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub Wraps the data keys of ${AWS::StackName}. Without it no memory can be read.
      EnableKeyRotation: true

  ChoreQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 345600
      VisibilityTimeout: 1800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ChoreDeadLetters.Arn, maxReceiveCount: 5}

  ChoreDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  BurnQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 345600
      VisibilityTimeout: 720
      RedrivePolicy: {deadLetterTargetArn: !GetAtt BurnDeadLetters.Arn, maxReceiveCount: 5}

  BurnDeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  # Functions

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64}
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  SearchLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64}
    Properties:
      LayerName: !Sub ${AWS::StackName}-search
      ContentUri: layers/search
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  ChainLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, BuildArchitecture: arm64}
    Properties:
      LayerName: !Sub ${AWS::StackName}-chain
      ContentUri: layers/chain
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  McpFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.mcp.handler.handler
      Role: !GetAtt McpRole.Arn
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      # One whole CPU, which is all that the model uses.
      MemorySize: 1769
      Events:
        Warm:
          Type: Schedule
          Properties:
            Schedule: rate(5 minutes)
            State: !If [KeepsWarm, ENABLED, DISABLED]

  RestFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.rest.handler.handler
      Role: !GetAtt RestRole.Arn
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      MemorySize: 1769
      Events:
        Warm:
          Type: Schedule
          Properties:
            Schedule: rate(5 minutes)
            State: !If [KeepsWarm, ENABLED, DISABLED]

  ImporterFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.importer.handler.handler
      Role: !GetAtt ImporterRole.Arn
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      MemorySize: 1769

  WebFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.web.handler.handler
      Role: !GetAtt WebRole.Arn
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      MemorySize: 1769

  OauthFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.oauth.handler.handler
      Role: !GetAtt OauthRole.Arn
      Layers: [!Ref CoreLayer, !Ref ChainLayer]
      Environment:
        Variables:
          HERMIT_GITHUB_CLIENT_SECRET: !If [HasGithub, !Sub "{{resolve:secretsmanager:${GithubClientSecretName}}}", ""]

  BurnsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.burns.handler.handler
      Role: !GetAtt BurnsRole.Arn
      Layers: [!Ref CoreLayer, !Ref ChainLayer]
      Environment:
        Variables:
          HERMIT_SOLANA_RPC_URL: !If [HasMint, !Sub "{{resolve:secretsmanager:${SolanaRpcUrlSecretName}}}", ""]

  MaintenanceFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.maintenance.handler.handler
      Role: !GetAtt MaintenanceRole.Arn
      Layers: [!Ref CoreLayer, !Ref SearchLayer]
      MemorySize: 1769
      Timeout: 300
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt ChoreQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]
            # The least that Lambda allows. A new account may run only ten invocations at once.
            ScalingConfig: {MaximumConcurrency: 2}
        Hourly:
          Type: Schedule
          Properties:
            Schedule: rate(1 hour)

  BurnVerifierFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.burn_verifier.handler.handler
      Role: !GetAtt BurnVerifierRole.Arn
      Layers: [!Ref CoreLayer, !Ref ChainLayer]
      Timeout: 120
      Environment:
        Variables:
          HERMIT_SOLANA_RPC_URL: !If [HasMint, !Sub "{{resolve:secretsmanager:${SolanaRpcUrlSecretName}}}", ""]
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt BurnQueue.Arn
            # Messages that share an invocation share its depth in Lambda's count of recursive calls.
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  MonthlyResetFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Handler: hermit_functions.monthly_reset.handler.handler
      Role: !GetAtt MonthlyResetRole.Arn
      Layers: [!Ref CoreLayer]
      Timeout: 900
      Events:
        Monthly:
          Type: Schedule
          Properties:
            Schedule: cron(0 0 1 * ? *)

  # Permissions. The roles are spelled out because SAM's own would let a function read any queue.

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref UnwrapKeys, !Ref SendChores]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  RestRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref UnwrapKeys, !Ref WrapKeys, !Ref SendChores]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  ImporterRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref UnwrapKeys, !Ref SendChores]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  WebRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref UnwrapKeys, !Ref WrapKeys, !Ref SendChores]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  OauthRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref UnwrapKeys, !Ref WrapKeys, !Ref NoMemories]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  BurnsRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref SendBurns, !Ref NoMemories]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  MaintenanceRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref DeleteInBulk, !Ref UnwrapKeys, !Ref ReceiveChores]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  BurnVerifierRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref SendBurns, !Ref ReceiveBurns, !Ref NoMemories]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  MonthlyResetRole:
    Type: AWS::IAM::Role
    Properties:
      ManagedPolicyArns: [!Ref UseTableAndLogs, !Ref DeleteInBulk, !Ref NoMemories]
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]

  UseTableAndLogs:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:BatchGetItem
              - dynamodb:Query
              - dynamodb:ConditionCheckItem
              - dynamodb:PutItem
              - dynamodb:UpdateItem
              - dynamodb:DeleteItem
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action:
              - logs:CreateLogStream
              - logs:PutLogEvents
            Resource: !GetAtt FunctionLogs.Arn

  DeleteInBulk:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["dynamodb:BatchWriteItem"], Resource: !GetAtt Table.Arn}

  WrapKeys:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["kms:Encrypt"], Resource: !GetAtt RootKey.Arn}

  UnwrapKeys:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["kms:Decrypt"], Resource: !GetAtt RootKey.Arn}

  SendChores:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: !GetAtt ChoreQueue.Arn}

  ReceiveChores:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - sqs:ReceiveMessage
              - sqs:DeleteMessage
              - sqs:GetQueueAttributes
            Resource: !GetAtt ChoreQueue.Arn

  SendBurns:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["sqs:SendMessage"], Resource: !GetAtt BurnQueue.Arn}

  ReceiveBurns:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - sqs:ReceiveMessage
              - sqs:DeleteMessage
              - sqs:GetQueueAttributes
            Resource: !GetAtt BurnQueue.Arn

  NoMemories:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Action: ["dynamodb:*"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAnyValue:StringLike": {"dynamodb:LeadingKeys": ["PROJECT#*"]}}
          - Effect: Deny
            Action: ["kms:Decrypt"]
            Resource: !GetAtt RootKey.Arn
            Condition: {StringLike: {"kms:EncryptionContext:owner": ["ACCOUNT#*", "TEAM#*"]}}

  # Gateway

  Api:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP
      DisableExecuteApiEndpoint: !If [HasDomain, true, false]

  # A named stage would prefix every path, and put /.well-known out of clients' reach.
  Stage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref Api
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref GatewayRate, ThrottlingBurstLimit: !Ref GatewayBurst}
      AccessLogSettings:
        DestinationArn: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${GatewayLogs}
        # The route and not the path, which can hold a project's name or an invitation.
        Format: >-
          {"id":"$context.requestId","route":"$context.routeKey","status":$context.status,
          "milliseconds":"$context.responseLatency","error":"$context.error.responseType"}

  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    # The linter does not see that the rule DomainHasCertificate excludes the empty default.
    Metadata: {cfn-lint: {config: {ignore_checks: [W1030]}}}
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - {CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2}

  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties: {ApiId: !Ref Api, DomainName: !Ref Domain, Stage: !Ref Stage}

  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasZone
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget: {DNSName: !GetAtt Domain.RegionalDomainName, HostedZoneId: !GetAtt Domain.RegionalHostedZoneId}

  McpIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt McpFunction.Arn
      PayloadFormatVersion: "2.0"
  McpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref McpFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  McpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /mcp
      Target: !Sub integrations/${McpIntegration}
  # For `/mcp/`. A route cannot end in a slash, but a greedy variable also matches nothing.
  McpSlashRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /mcp/{proxy+}
      Target: !Sub integrations/${McpIntegration}

  RestIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt RestFunction.Arn
      PayloadFormatVersion: "2.0"
  RestPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref RestFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  RestRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/{proxy+}
      Target: !Sub integrations/${RestIntegration}
  HealthRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: GET /healthz
      Target: !Sub integrations/${RestIntegration}
  ProbeRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /healthz/gateway
      Target: !Sub integrations/${RestIntegration}

  ImporterIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ImporterFunction.Arn
      PayloadFormatVersion: "2.0"
  ImporterPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref ImporterFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  Import1Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/import
      Target: !Sub integrations/${ImporterIntegration}
  Import2Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/import
      Target: !Sub integrations/${ImporterIntegration}
  Import3Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/{c}/import
      Target: !Sub integrations/${ImporterIntegration}
  Restore1Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/restore
      Target: !Sub integrations/${ImporterIntegration}
  Restore2Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/restore
      Target: !Sub integrations/${ImporterIntegration}
  Restore3Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/{c}/restore
      Target: !Sub integrations/${ImporterIntegration}
  Sync1Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/sync
      Target: !Sub integrations/${ImporterIntegration}
  Sync2Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/sync
      Target: !Sub integrations/${ImporterIntegration}
  Sync3Route:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: POST /api/v1/projects/{a}/{b}/{c}/sync
      Target: !Sub integrations/${ImporterIntegration}

  BurnsIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt BurnsFunction.Arn
      PayloadFormatVersion: "2.0"
  BurnsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref BurnsFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  BurnsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/credit/burns
      Target: !Sub integrations/${BurnsIntegration}
  BurnRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /api/v1/credit/burns/{proxy+}
      Target: !Sub integrations/${BurnsIntegration}
  AppBurnsRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /app/burns/{proxy+}
      Target: !Sub integrations/${BurnsIntegration}

  OauthIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt OauthFunction.Arn
      PayloadFormatVersion: "2.0"
  OauthPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref OauthFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  DiscoveryRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /.well-known/{proxy+}
      Target: !Sub integrations/${OauthIntegration}
  OauthRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /oauth/{proxy+}
      Target: !Sub integrations/${OauthIntegration}
  SignInRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: ANY /auth/{proxy+}
      Target: !Sub integrations/${OauthIntegration}

  WebIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref Api
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt WebFunction.Arn
      PayloadFormatVersion: "2.0"
  WebPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref WebFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/*
  WebRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref Api
      RouteKey: $default
      Target: !Sub integrations/${WebIntegration}

  # Logs, metrics and alarms

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  GatewayLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  FailuresMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.level = "ERROR" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: Failures, MetricValue: "1"}

  StorageUnavailableMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.message = "storage unavailable" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: StorageUnavailable, MetricValue: "1"}

  NodeFailuresMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.message = "solana node failed" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: NodeFailures, MetricValue: "1"}

  ResetOverdueMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.message = "monthly reset overdue" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: ResetOverdue, MetricValue: "1"}

  HourlyRunsMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.message = "hourly run" }'
      # Any other log line counts as a zero, so a stack that is in use always has data.
      MetricTransformations:
        - MetricNamespace: !Sub Hermit/${AWS::StackName}
          MetricName: HourlyRuns
          MetricValue: "1"
          DefaultValue: 0

  ClientMetadataFailuresMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '{ $.message = "client metadata unavailable" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: ClientMetadataFailures, MetricValue: "1"}

  RateLimitedMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref GatewayLogs
      FilterPattern: '{ $.status = 429 }'
      MetricTransformations:
        - {MetricNamespace: !Sub "Hermit/${AWS::StackName}", MetricName: RateLimited, MetricValue: "1"}

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  FailuresAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function logged an unexpected failure.
      Namespace: !Sub Hermit/${AWS::StackName}
      MetricName: Failures
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The gateway answered 5xx five times in five minutes.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MissedResetAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Last month is still open for some accounts, six hours into this one.
      Namespace: !Sub Hermit/${AWS::StackName}
      MetricName: ResetOverdue
      Statistic: Sum
      Period: 7200
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MaintenanceErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: maintenance failed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref MaintenanceFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  BurnVerifierErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: burn_verifier failed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref BurnVerifierFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MonthlyResetErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: monthly_reset failed or timed out.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref MonthlyResetFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ChoreDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A chore message failed five times.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ChoreDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  BurnDeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A burn message failed five times.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt BurnDeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MaintenanceSilentAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The hourly run, which also watches the monthly reset, has stopped.
      Namespace: !Sub Hermit/${AWS::StackName}
      MetricName: HourlyRuns
      Statistic: Sum
      # A new stack has its first run within an hour, so it has at most one such period without a run.
      Period: 7200
      EvaluationPeriods: 6
      DatapointsToAlarm: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "properties": {
            "title": "Requests", "stat": "Sum", "region": "${AWS::Region}", "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "4xx", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 12, "properties": {
            "title": "Gateway latency, p95", "stat": "p95", "region": "${AWS::Region}", "metrics": [
              ["AWS/ApiGateway", "Latency", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 12, "properties": {
            "title": "Function duration, p95", "stat": "p95", "region": "${AWS::Region}", "metrics": [
              ["AWS/Lambda", "Duration", "FunctionName", "${McpFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${RestFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${ImporterFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${WebFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${OauthFunction}"],
              ["AWS/Lambda", "Duration", "FunctionName", "${BurnsFunction}"]]}},
          {"type": "metric", "width": 12, "properties": {
            "title": "Trouble", "stat": "Sum", "region": "${AWS::Region}", "metrics": [
              ["Hermit/${AWS::StackName}", "Failures"],
              ["Hermit/${AWS::StackName}", "StorageUnavailable"],
              ["Hermit/${AWS::StackName}", "NodeFailures"],
              ["Hermit/${AWS::StackName}", "ResetOverdue"],
              ["Hermit/${AWS::StackName}", "ClientMetadataFailures"],
              ["Hermit/${AWS::StackName}", "RateLimited"]]}},
          {"type": "metric", "width": 12, "properties": {
            "title": "Table units", "stat": "Sum", "region": "${AWS::Region}", "metrics": [
              ["AWS/DynamoDB", "ConsumedReadCapacityUnits", "TableName", "${Table}"],
              ["AWS/DynamoDB", "ConsumedWriteCapacityUnits", "TableName", "${Table}"],
              ["AWS/DynamoDB", "TransactionConflict", "TableName", "${Table}"],
              ["AWS/DynamoDB", "ReadThrottleEvents", "TableName", "${Table}"],
              ["AWS/DynamoDB", "WriteThrottleEvents", "TableName", "${Table}"]]}},
          {"type": "metric", "width": 12, "properties": {
            "title": "Waiting messages", "stat": "Maximum", "region": "${AWS::Region}", "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ChoreQueue.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${BurnQueue.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ChoreDeadLetters.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${BurnDeadLetters.QueueName}"]]}}
        ]}

# `hermit admin --stack` reads the first four.
Outputs:
  Url:
    Value: !If [HasDomain, !Sub "https://${DomainName}", !GetAtt Api.ApiEndpoint]
  TableName:
    Value: !Ref Table
  RootKeyArn:
    Value: !GetAtt RootKey.Arn
  FreeCredits:
    Value: !Ref FreeCredits
  FunctionLogs:
    Value: !Ref FunctionLogs
  AlarmTopic:
    Value: !Ref AlarmTopic
  DomainTarget:
    Condition: HasDomain
    Description: Point the domain here, unless HostedZoneId is set.
    Value: !GetAtt Domain.RegionalDomainName
